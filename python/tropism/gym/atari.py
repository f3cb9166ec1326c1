"""Atari games as agents have seen them since DQN (Mnih et al., 2015)."""

from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.wrappers import AtariPreprocessing, TimeLimit

from tropism.gym.copies import LIFE_LOST_KEY, Env
from tropism.library import BadInputError

FRAMES_PER_SECOND, FRAMES_PER_STEP = 60, 4
NOOP, FIRE, AFTER_FIRE = 0, 1, 2  # Some games wait for a move as well.


def is_game(env_id: str) -> bool:
    return env_id.startswith("ALE/") or "NoFrameskip-v" in env_id


def is_preprocessed(spec: EnvSpec, keywords: dict[str, Any]) -> bool:
    """Whoever asks for other observations or actions gets the emulator's own."""
    is_ale = is_game(spec.id) and str(spec.entry_point).startswith("ale_py.")
    return is_ale and not any(keywords.get(key) for key in ("obs_type", "sound_obs", "continuous"))


def make(spec: EnvSpec, **keywords: Any) -> Env:
    """The wrapper alone skips frames, since it must see the last two."""
    skip = keywords.pop("frameskip", FRAMES_PER_STEP)
    if type(skip) is not int or skip < 1:
        raise BadInputError(f"frameskip is {skip!r}, but must be a whole number from 1 up")
    limit = keywords.pop("max_episode_steps", -1)
    emulator = gymnasium.make(spec, **{**keywords, "frameskip": 1, "obs_type": "grayscale"})
    env = _Lives(AtariPreprocessing(emulator, frame_skip=skip, grayscale_newaxis=True))
    env.metadata = {**env.metadata, "render_fps": FRAMES_PER_SECOND / skip}
    return TimeLimit(env, limit) if limit > 0 else env


class _Lives(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Reports each lost life, and starts the next in games that wait for FIRE."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        meanings = env.get_wrapper_attr("get_action_meanings")()
        self._start = (FIRE, AFTER_FIRE) if meanings[FIRE] == "FIRE" and meanings[2:] else ()
        self._lives = 0

    def reset(self, **keywords: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**keywords)
        for action in self._start:
            observation, _, _, _, info = self.env.step(action)
        self._lives = info["lives"]
        return observation, {**info, LIFE_LOST_KEY: False}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        # Some games go on for a few frames with no lives left; their own ending counts then.
        is_lost = 0 < info["lives"] < self._lives
        total = float(reward)
        for start in (NOOP, *self._start) if is_lost else ():
            if not terminated and not truncated:
                observation, reward, terminated, truncated, info = self.env.step(start)
                total += float(reward)
        self._lives = info["lives"]
        return observation, total, terminated, truncated, {**info, LIFE_LOST_KEY: is_lost}
