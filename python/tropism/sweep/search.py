"""Optuna proposes options, and short trainings on several seeds judge them."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from tropism.algorithms import class_of
from tropism.library import RunError
from tropism.progress import Progress
from tropism.sweep.space import Space, as_options

LOOKS_PER_RUN = 4  # Chances to prune it.
RANDOM_TRIALS = 5  # Before proposals and pruning begin to rely on the results so far.
FINALISTS = 3
SEEDS_PER_SWEEP = 10_000
FIRST_FINAL_SEED = 5_000

PRUNER = optuna.pruners.MedianPruner(n_startup_trials=RANDOM_TRIALS, n_warmup_steps=1)


@dataclass
class Search:
    """Trial 0 is the base options themselves, so that a search has to beat them."""

    study: optuna.Study
    algorithm: str
    env: str
    env_args: dict[str, str]
    base: dict[str, str]
    space: Space
    seed: int

    @property
    def measure(self) -> str:
        """The field of a Score to raise. A goal from the options has no part in the return."""
        return "return_mean" if self.base.get("goal", "auto") == "auto" else "success_rate"

    def finished(self) -> list[FrozenTrial]:
        return self.study.get_trials(False, (TrialState.COMPLETE, TrialState.PRUNED))

    def forget_unfinished(self) -> None:
        for trial in self.study.get_trials(False, (TrialState.RUNNING,)):
            self.study.tell(trial.number, state=TrialState.FAIL)

    def try_next(self, seeds: int) -> FrozenTrial:
        done = len(self.finished())
        # With a seed for each trial, a search that is stopped and resumed proposes the same.
        self.study.sampler = optuna.samplers.TPESampler(
            n_startup_trials=RANDOM_TRIALS,
            multivariate=False,
            seed=(self.seed * 1_000_003 + done) % 2**32,
        )
        trial = self.study.ask(self.space if done else {})
        returns: list[float] = []

        def look(number: int, score: float) -> None:
            trial.report(statistics.fmean([*returns, score]), len(returns) * LOOKS_PER_RUN + number)
            if trial.should_prune():
                raise optuna.TrialPruned

        try:
            for seed in range(seeds):
                score = self._train(as_options(trial, self.base), seed, look)
                if seed + 1 < seeds:
                    look(LOOKS_PER_RUN - 1, score)
                returns.append(score)
        except optuna.TrialPruned:
            return self.study.tell(trial, state=TrialState.PRUNED)
        except RunError as error:
            if not done:
                raise
            trial.set_user_attr("error", str(error))  # Such as a step size that diverges.
            return self.study.tell(trial, state=TrialState.PRUNED)
        return self.study.tell(trial, statistics.fmean(returns))

    def finalists(self) -> list[FrozenTrial]:
        """The base options, and then the best of the rest."""
        first, *rest = self.study.get_trials(False, (TrialState.COMPLETE,))
        return [first, *sorted(rest, key=lambda trial: -(trial.value or 0))[:FINALISTS]]

    def confirm(self, trial: FrozenTrial, seeds: int) -> list[float]:
        """Returns on seeds that chose nothing: the best of many trials is partly the luckiest."""
        key = f"final returns of trial {trial.number}"
        returns: list[float] = self.study.user_attrs.get(key, [])
        while len(returns) < seeds:
            seed = FIRST_FINAL_SEED + len(returns)
            returns.append(self._train(as_options(trial, self.base), seed, None))
            self.study.set_user_attr(key, returns)
        return returns[:seeds]

    def _train(
        self, changes: dict[str, str], seed: int, look: Callable[[int, float], None] | None
    ) -> float:
        seed += self.seed * SEEDS_PER_SWEEP
        options: dict[str, Any] = {**self.base, **changes, "seed": str(seed)}
        if options["target_return"] == "none":
            options["eval_freq"] = "0"
        steps, episodes = (int(float(options[name])) for name in ("steps", "n_eval_episodes"))
        period = max(1, steps // LOOKS_PER_RUN)
        with class_of(self.algorithm)(
            self.env, env_args=self.env_args, preset=None, **options
        ) as model:

            def score() -> float:
                return float(getattr(model.evaluate(episodes=episodes, seed=seed), self.measure))

            def on_steps(progress: Progress) -> None:
                if look and (looks := progress.steps // period) < LOOKS_PER_RUN:
                    look(looks - 1, score())

            model.learn(steps, on_steps, callback_freq=period)
            return score()
