"""What people do at a table: sitting down, voting, free moves and taking turns back."""
