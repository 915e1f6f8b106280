"""Clean up: plans which mail to move, moves it under a journal, undoes that, or writes it to new files."""
