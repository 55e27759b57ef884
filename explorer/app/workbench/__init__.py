"""The Workbench: pasting and describing one's own tables, and saving and opening any game."""
