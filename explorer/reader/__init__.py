"""Reading a pasted or saved table."""
