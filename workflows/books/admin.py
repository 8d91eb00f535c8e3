"""The screens of `books`."""

from workflows.books.screens.differences import DifferenceAdmin
from workflows.books.screens.register import RegisterAdmin

__all__ = ["DifferenceAdmin", "RegisterAdmin"]
