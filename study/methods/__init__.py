"""What a method is, and what methods and conditions are called."""
