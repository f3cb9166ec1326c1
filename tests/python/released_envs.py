"""The environments of runs in tests/fixtures/released."""

import gymnasium
from gymnasium import spaces

from spaced_envs import MIXED, NUMBERS, OFFSET_CHOICE, Spaced, picture

SIGHTS = spaces.Dict(dials=NUMBERS, gear=OFFSET_CHOICE, view=picture(6, 6, 1))
gymnasium.register("Picture-v0", lambda: Spaced(picture(6, 6, 1), OFFSET_CHOICE))
gymnasium.register("Sights-v0", lambda: Spaced(SIGHTS, MIXED))
