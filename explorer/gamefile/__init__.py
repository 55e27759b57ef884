"""A game file as a document: opening and saving it, changing it, and building a game from it."""
