"""The environment of a run in tests/fixtures/released."""

import gymnasium
import numpy as np

from spaced_envs import OFFSET_CHOICE, Spaced

PICTURE = gymnasium.spaces.Box(0, 255, (6, 6, 1), np.uint8)
gymnasium.register("Picture-v0", lambda: Spaced(PICTURE, OFFSET_CHOICE))
