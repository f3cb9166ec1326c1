"""An environment as a user gives it, turned into a trop_env_source."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p
from typing import TYPE_CHECKING, Any

from tropism import library
from tropism.library import BadInputError
from tropism.provider import Provider, open_registered

if TYPE_CHECKING:
    import gymnasium

    from tropism.gym.copies import Copies

    Env = gymnasium.Env[Any, Any]
    EnvLike = str | Env | gymnasium.vector.VectorEnv | Callable[[], Env]

UNNAMED = "gym:<"  # Starts the id of an environment that no id can open again.


class _Source(ctypes.Structure):
    _fields_ = (
        ("id", c_char_p),
        ("args", POINTER(c_char_p)),
        ("provider", POINTER(library.EnvProvider)),
    )


class Environment:
    """`errors` collects what it raises. A second opening, for evaluation, gets eval_env if any.

    With the id "" it stands for none.
    """

    def __init__(self, env: EnvLike, args: Sequence[str], eval_env: EnvLike | None = None) -> None:
        self.given, self.args = env, list(args)
        self.errors: list[BaseException] = []
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.id, self.task, self.copies = identify(env)
        if not isinstance(env, str) and any(self._is_unusable(arg) for arg in args):
            raise BadInputError(
                "env_args need an environment's id, and env_workers an id or a function"
            )
        if eval_env is not None:
            if isinstance(env, str) or eval_env is env:
                raise BadInputError(
                    "eval_env is a second environment, beside an instance or a function; an id is "
                    "opened again for evaluation"
                )
            identify(eval_env)
        opener = _Opener(env, eval_env, self.shapes)
        self._provider = Provider(self.errors.append, opener)
        provider = ctypes.pointer(self._provider.struct)
        self.source = _Source(library.text(self.id or None), library.texts(args), provider)

    def _is_unusable(self, arg: str) -> bool:
        return self.copies is not None or not arg.startswith("env_workers=")


def identify(env: object) -> tuple[str, str | None, int | None]:
    """The id to record, the id that picks a preset, and an instance's number of copies."""
    if isinstance(env, str):
        return env, env, None
    from tropism.gym import lent

    if lent.is_instance(env):
        made: Any = env
        name = lent.name_again(made)
        members = getattr(made.unwrapped, "envs", None) or [made]
        spec = made.spec or members[0].spec
        label = f"{UNNAMED}{spec.id if spec else type(made.unwrapped).__name__} instance>"
        return f"gym:{name}" if name else label, spec and spec.id, getattr(env, "num_envs", 1)
    if isinstance(env, lent.Copier):
        return *identify(env.original)[:2], None
    if callable(env):
        return f"{UNNAMED}made by {getattr(env, '__name__', 'a function')}>", None, None
    raise BadInputError(
        f"env is a {type(env).__name__}, but must be an id, a gymnasium.Env, a "
        "gymnasium.vector.VectorEnv or a function that makes an Env; in place of "
        "Stable-Baselines3's VecEnv, give one of those and n_envs"
    )


class _Opener:
    def __init__(self, env: Any, eval_env: Any, shapes: dict[str, tuple[int, ...]]) -> None:
        self._env, self._eval_env, self._shapes = env, eval_env, shapes

    def __call__(self, env_id: str, args: Sequence[str], count: int) -> Copies:
        from tropism.gym import lent

        is_second = bool(self._shapes) and self._eval_env is not None
        env = self._eval_env if is_second else self._env
        copies: Copies
        if isinstance(env, str) and is_second:
            copies = open_registered(env.removeprefix("gym:"), [], count)
        elif isinstance(env, str):
            copies = open_registered(env_id, args, count)
        elif lent.is_instance(env):
            copies = lent.Borrowed(env, count)
        else:
            copies = lent.make_copies(env, args, count)
        self._shapes["action"] = copies.actions.part.shape
        for part in copies.observations.parts:
            self._shapes[f"observation.{part.name}"] = part.shape
        return copies
