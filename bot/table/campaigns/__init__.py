"""Campaigns at a running table."""
