"""What differs between model servers, one class for each."""
