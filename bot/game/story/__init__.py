"""What a story is made of at any moment, and how that changes."""
