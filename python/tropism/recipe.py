"""From a model's keywords to its agent, by the rules of `tropism train`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tropism.agent import Agent
from tropism.environment import UNNAMED, Environment, identify
from tropism.library import BadInputError
from tropism.options import Options, Place
from tropism.policy import Policy

if TYPE_CHECKING:
    from tropism.environment import EnvLike

CHECKPOINT = "checkpoint.safetensors"
# Stable-Baselines3's way to say "the default".
UNSET = {"seed": None, "device": "auto", "action_noise": None, "tensorboard_log": None}
RENAMED = {
    "tensorboard_log": "out=FOLDER keeps the run, with its TensorBoard events",
    "action_noise": 'give noise_type="normal" and noise_std',
}


@dataclass
class Recipe:
    algorithm: str
    env: EnvLike | None = None
    keywords: dict[str, Any] = field(default_factory=dict)
    env_args: Mapping[str, object] | None = None
    eval_env: EnvLike | None = None
    config: Place | None = None
    preset: str | None = "auto"

    def create(self) -> Agent:
        chosen = Options(self.algorithm)
        task = None if self.env is None else identify(self.env)[1]
        base = chosen.start_from(task, self.config, self.preset)
        env = self.environment(base.env, base.env_args)
        if str(start := self.keywords.get("init_from", "none")).lower() != "none":
            chosen.fit_policy(start)
        if env.copies is not None:
            _fit_copies(chosen, env.copies)
        chosen.update(self._changes(env))
        if env.copies is not None and float(chosen.all()["n_envs"]) != env.copies:
            raise BadInputError(
                f"n_envs is {chosen.all()['n_envs']}, but this instance has {env.copies}; leave it "
                "out, or give an id or a function that makes the environment"
            )
        return Agent.create(chosen, env)

    def reopen(self, path: Path, policy: Policy) -> Agent:
        """From the checkpoint if there is one, or else from the policy's weights."""
        env = self.environment(policy.env_id, policy.env_args)
        if (path / CHECKPOINT).is_file():
            changes = [f"{name}={value}" for name, value in self._changes(env).items()]
            return Agent.load(path, env, changes)
        keywords = {"init_from": path, **self.keywords}
        config = path / "config.yaml" if (path / "config.yaml").is_file() else None
        args = dict(arg.split("=", 1) for arg in env.args)
        return Recipe(self.algorithm, env.given, keywords, args, self.eval_env, config).create()

    def environment(self, own_id: str | None, own_args: list[str]) -> Environment:
        """The one that was given, or else the one that a config or a policy names."""
        env = own_id if self.env is None else self.env
        if not isinstance(env, str) and env is not None:
            own_args = []
        elif not env or env.startswith(UNNAMED):
            was = f" (it was {env.removeprefix('gym:')})" if env else ""
            raise BadInputError(
                f'the model has no environment{was}; give one, as in env="Pendulum-v1"'
            )
        elif own_id and env != own_id:
            own_args = []
        args = {**dict(arg.split("=", 1) for arg in own_args), **(self.env_args or {})}
        return Environment(env, [f"{key}={value}" for key, value in args.items()], self.eval_env)

    def _changes(self, env: Environment) -> dict[str, Any]:
        changes = {
            name: value
            for name, value in self.keywords.items()
            if not (name in UNSET and value == UNSET[name])
        }
        for name in changes.keys() & RENAMED:
            raise BadInputError(f"there is no option {name}; {RENAMED[name]}")
        if env.copies is None or self.eval_env is not None:
            return changes
        if changes.get("eval_freq") or changes.get("target_return") is not None:
            raise BadInputError(
                "evaluating while it learns needs a second environment, as this instance is busy "
                "training; give eval_env, or an id or a function that makes the environment"
            )
        return {**changes, "eval_freq": 0, "target_return": None}


def _fit_copies(chosen: Options, copies: int) -> None:
    """An instance has its own number of copies. A rollout keeps the size that it was tuned with."""
    tuned = chosen.all()
    if "gae_lambda" in tuned and (tuned_copies := float(tuned["n_envs"])) > 1:
        chosen.update({"n_steps": max(1, round(float(tuned["n_steps"]) * tuned_copies / copies))})
    chosen.update({"n_envs": copies})
