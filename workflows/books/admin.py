"""The screens of `books`."""
