"""What earlier releases wrote, and how it becomes what this one reads."""
