"""Reads what Stable-Baselines3 saves, with neither it nor PyTorch, and runs nothing from a file."""
