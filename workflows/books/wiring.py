"""Imported when the app is ready: registers the periodic jobs of `books`."""
