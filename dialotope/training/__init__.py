"""One training loop, and the two jobs that it runs."""
