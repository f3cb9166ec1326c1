"""Deep reinforcement learning in C, for Gymnasium's environments and your own."""
