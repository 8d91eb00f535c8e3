"""Runs backtests in the background."""
