"""The game that a user's own tables and description make."""
