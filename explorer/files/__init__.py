"""Reading pasted and saved tables, game files, and exports."""
