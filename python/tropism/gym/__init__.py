"""Gymnasium's environments in the library's terms. Nothing outside imports this until needed."""
