"""The rules of a campaign: what is carried from one adventure to the next, and how the next is chosen."""
