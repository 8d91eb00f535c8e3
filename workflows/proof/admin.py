"""The screens of `proof`."""
