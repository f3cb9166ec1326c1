"""Logged data in the formats that need Python's libraries."""
