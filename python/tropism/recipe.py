"""From a model's keywords to its agent, by the rules of `tropism train`."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tropism.agent import Agent
from tropism.environment import UNNAMED, Environment, identify
from tropism.library import BadInputError
from tropism.options import Options, Place, from_pairs, to_pairs
from tropism.policy import Policy

if TYPE_CHECKING:
    from tropism.dataset import Dataset
    from tropism.environment import EnvLike

CHECKPOINT = "checkpoint.safetensors"
# Stable-Baselines3's way to say "the default".
UNSET = {"seed": None, "device": "auto", "action_noise": None, "tensorboard_log": None}
RENAMED = {
    "tensorboard_log": "out=FOLDER keeps the run, with its TensorBoard events",
    "action_noise": 'give noise_type="normal" and noise_std',
    "stats_window_size": "leave it out, as logged means are of the last 100 episodes",
    "best_model_save_path": "out=FOLDER keeps the best policy, as best.safetensors",
    "custom_objects": "give what changes as keywords, as in learning_rate=1e-4",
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
    base: str = ""  # Where `create` found the options that no keyword gives.

    def create(self) -> Agent:
        from tropism.model import Model

        if isinstance(teacher := self.keywords.get("teacher"), Model):
            with tempfile.TemporaryDirectory() as folder:  # The agent loads a copy for itself.
                teacher.save(file := Path(folder, "teacher.safetensors"))
                return replace(self, keywords={**self.keywords, "teacher": file}).create()

        chosen, data = Options(self.algorithm), self._dataset()
        task = identify(self.env)[1] if self.env is not None else data and data.env_id
        base = chosen.start_from(task or None, self.config, self.preset)
        self.base = base.entry
        if str(start := self.keywords.get("init_from", "none")).lower() != "none":
            chosen.fit_policy(start)
        may_lack_env = data is not None or _learns_from_data(chosen)
        env = self._fit_actors(chosen.all()).environment(base.env, base.env_args, may_lack_env)
        if env.copies is not None:
            _fit_copies(chosen, env.copies)
        share = self.keywords.get("data_share", chosen.all().get("data_share", 1))
        chosen.update(self._changes(env, may_lack_env and _is_all(share)))
        if env.copies is not None and float(chosen.all()["n_envs"]) != env.copies:
            raise BadInputError(
                f"n_envs is {chosen.all()['n_envs']}, but this instance has {env.copies}; leave it "
                "out, or give an id or a function that makes the environment"
            )
        return self._taught(Agent.create(chosen, env, data))

    def reopen(self, path: Path, policy: Policy) -> Agent:
        """From the checkpoint if there is one, or else from the policy's weights.

        Other data, or another share of it, makes a new run that starts from this one.
        """
        config = path / "config.yaml" if (path / "config.yaml").is_file() else None
        lines = config.read_text(errors="replace") if config else ""
        saved = dict(re.findall(r"^(\w+): (.*)", lines, re.MULTILINE))
        is_new = not (path / CHECKPOINT).is_file() or {"data", "data_share"} & self.keywords.keys()
        had_env = not saved or "env" in saved or "data_share" in self.keywords
        own_id = policy.env_id if had_env else None
        env = self._fit_actors(saved).environment(own_id, policy.env_args, not had_env)
        if not is_new:
            is_offline = saved.get("data", "none") != "none" and _is_all(saved.get("data_share", 1))
            changes = to_pairs(self._changes(env, is_offline))
            return self._taught(Agent.load(path, env, changes))
        keywords = {"init_from": path, **self.keywords}
        args = from_pairs(env.args)
        given = env.given if env.id else None
        return Recipe(self.algorithm, given, keywords, args, self.eval_env, config).create()

    def _fit_actors(self, options: Mapping[str, str]) -> Recipe:
        """Actors open the environment again and again, so an instance is copied for them."""
        actors = self.keywords.get("actors", options.get("actors", 0))
        if str(actors) in ("0", "0.0") or self.env is None or isinstance(self.env, str):
            return self
        from tropism.gym import lent

        if self.eval_env is not None:
            raise BadInputError(
                "with actors, evaluation gets a copy of env for itself; leave eval_env out, and "
                "give that environment to evaluate"
            )
        env: Any = self.env
        return replace(self, env=lent.Copier(env)) if lent.is_instance(env) else self

    def _dataset(self) -> Dataset | None:
        data = self.keywords.get("data")
        if data is None or (isinstance(data, str) and data.lower() == "none"):
            return None
        from tropism.dataset import Dataset

        if isinstance(data, Dataset):
            return data
        paths = data if isinstance(data, list | tuple) else [data]
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise BadInputError(
                f"data is a {type(data).__name__}, but must be a path, a list of paths, or a "
                "tropism.Dataset, which is made from arrays"
            )
        if isinstance(self.env, str):
            return Dataset.load(*paths, env=self.env, env_args=self.env_args)
        return Dataset.load(*paths)

    def _taught(self, agent: Agent) -> Agent:
        if callable(teacher := self.keywords.get("teacher")):
            agent.set_teacher(teacher)
        return agent

    def environment(
        self, own_id: str | None, own_args: list[str], may_lack: bool = False
    ) -> Environment:
        """The one that was given, or else the one that a config or a policy names."""
        env = own_id if self.env is None else self.env
        if may_lack and not env and self.env is None:
            return Environment("", [])
        if not isinstance(env, str) and env is not None:
            own_args = []
        elif not env or env.startswith(UNNAMED):
            was = f" (it was {env.removeprefix('gym:')})" if env else ""
            raise BadInputError(
                f'the model has no environment{was}; give one, as in env="Pendulum-v1"'
            )
        elif own_id and env != own_id:
            own_args = []
        args = {**from_pairs(own_args), **(self.env_args or {})}
        return Environment(env, to_pairs(args), self.eval_env)

    def check_keywords(self) -> None:
        Options(self.algorithm).update(self._options())

    def _options(self) -> dict[str, Any]:
        changes = {
            name: value
            for name, value in self.keywords.items()
            if not (name in UNSET and value == UNSET[name])
        }
        # The library takes paths as options, and anything else apart.
        if not isinstance(changes.get("data"), str | os.PathLike):
            changes.pop("data", None)
        if callable(changes.get("teacher")):
            del changes["teacher"]
        for name in changes.keys() & RENAMED:
            raise BadInputError(f"there is no option {name}; {RENAMED[name]}")
        return changes

    def _changes(self, env: Environment, is_offline: bool) -> dict[str, Any]:
        changes = self._options()
        if env.copies is None or self.eval_env is not None or (is_offline and env.copies == 1):
            return changes
        if changes.get("eval_freq") or changes.get("target_return") is not None:
            raise BadInputError(
                "evaluating while it learns needs a second environment, as this instance is busy "
                "training; give eval_env, or an id or a function that makes the environment"
            )
        return {**changes, "eval_freq": 0, "target_return": None}


def _is_all(share: object) -> bool:
    return str(share) in ("1", "1.0")


def _learns_from_data(chosen: Options) -> bool:
    """Whether a config names data, or the algorithm has no other way and says so itself."""
    options = chosen.all()
    return "data" in options and (options["data"] != "none" or "prioritized_replay" not in options)


def _fit_copies(chosen: Options, copies: int) -> None:
    """An instance has its own number of copies. A rollout keeps the size that it was tuned with."""
    tuned = chosen.all()
    if "gae_lambda" in tuned and (tuned_copies := float(tuned["n_envs"])) > 1:
        chosen.update({"n_steps": max(1, round(float(tuned["n_steps"]) * tuned_copies / copies))})
    chosen.update({"n_envs": copies})
