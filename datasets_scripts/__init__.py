"""The Dialogue type, its readers and labels, and the `datasets` builders over them."""
