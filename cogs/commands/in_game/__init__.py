"""What is pressed and typed at a running table."""
