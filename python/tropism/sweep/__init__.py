"""The parts of `tropism sweep`: what to vary, and the search itself."""
