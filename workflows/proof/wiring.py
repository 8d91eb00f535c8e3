"""Imported when the app is ready: registers what `proof` adds to the core."""
