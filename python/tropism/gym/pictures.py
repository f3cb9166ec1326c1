"""Frames and windows from Gymnasium's environments."""

import ctypes.util
import os
import sys
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from tropism.gym.copies import Env
from tropism.library import BadInputError, Showing

KINDS = {"human": Showing.WINDOW, "rgb_array": Showing.FRAMES}
CHANNELS = 3


def choose_mode(env: Env | VectorEnv, may_open_window: bool) -> str | None:
    wanted = ("human", "rgb_array") if may_open_window else ("rgb_array",)
    return next((mode for mode in wanted if mode in env.metadata.get("render_modes", ())), None)


def prepare(env: Env | VectorEnv) -> None:
    """Sets what the drawing libraries read from the process's environment, unless the user has."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    # MuJoCo's first choice, GLFW, needs a display even for frames.
    mujoco_env = sys.modules.get("gymnasium.envs.mujoco.mujoco_env")
    if mujoco_env and isinstance(env.unwrapped, mujoco_env.MujocoEnv):
        os.environ["MUJOCO_GL"] = os.environ.get("MUJOCO_GL") or _find_windowless_opengl()


def _find_windowless_opengl() -> str:
    for name in ("OSMesa", "EGL"):
        if ctypes.util.find_library(name):
            return name.lower()
    raise BadInputError("to draw without a display, MuJoCo needs OSMesa (Debian's libosmesa6)")


def describe(env: Env | VectorEnv) -> Showing:
    frames_per_second = env.metadata.get("render_fps")
    kind = KINDS.get(env.render_mode or "", Showing.NOTHING)
    return Showing(kind, 1 / frames_per_second if frames_per_second else 0)


def render(env: Env | VectorEnv) -> NDArray[np.uint8]:
    """Rows of red, green and blue bytes."""
    try:
        drawn: Any = env.render()
    except gymnasium.error.DependencyNotInstalled as error:
        raise BadInputError(str(error)) from error
    frame = np.asarray(drawn[0] if isinstance(env, VectorEnv) and drawn else drawn)
    if frame.shape[2:] not in {(CHANNELS,), (CHANNELS + 1,)} or frame.dtype != np.uint8:
        given = "None" if drawn is None else f"{frame.dtype} of shape {frame.shape}"
        raise BadInputError(f"render() gave {given}, but must give uint8 of (height, width, 3)")
    return np.ascontiguousarray(frame[..., :CHANNELS])
