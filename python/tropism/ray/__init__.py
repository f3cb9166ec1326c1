"""Runs the library's actors, replay service and learner on Ray, and carries their messages."""

import importlib.util

from tropism.library import BadInputError

if not importlib.util.find_spec("ray"):
    raise BadInputError("the option ray needs Ray; install it with pip install 'tropism[ray]'")
