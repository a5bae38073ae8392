"""What builds, checks and prints the book. None of it is part of the installed package."""
