"""Cards written from what really happened, and publishing to the Hub."""
