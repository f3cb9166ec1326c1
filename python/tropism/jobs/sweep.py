"""`tropism sweep`: keeps a search in a folder, and reports on it."""

import contextlib
import csv
import fcntl
import math
import os
import re
import shlex
import sqlite3
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from tropism.algorithms import class_of
from tropism.jobs import Reply
from tropism.library import BadInputError, RunError
from tropism.options import Options, from_pairs, to_pairs
from tropism.sweep import space
from tropism.sweep.search import PRUNER, Search

VERSION = 1

Say = Callable[[str], object]


def run(plan: dict[str, Any], trials: int, final_seeds: int, out: str | None, quiet: bool) -> Reply:
    algorithm, env = plan["algorithm"].lower(), plan["env"]
    options = Options(algorithm)
    base = options.start_from(env, plan["config"], plan["preset"] or "auto")
    fixed = from_pairs(plan["fixed"])
    for name, value in fixed.items():
        options.set(name, value)
    env_args = from_pairs(base.env_args + plan["env_args"])
    ranges = space.choose(algorithm, plan["search"], [space.plain_name(name) for name in fixed])
    # Whatever is wrong with the environment or the options shows before a folder is made.
    start: dict[str, Any] = options.all()
    class_of(algorithm)(env, env_args=env_args, preset=None, **start).close()

    folder = Path(out or "runs/" + re.sub(r"[^\w.-]", "_", f"sweep-{algorithm}-{Path(env).name}"))
    terms = {
        "format version": VERSION,
        "algorithm": algorithm,
        "environment": env,
        "--env-arg": env_args,
        **{name: value for name, value in start.items() if name != "threads"},
        "--search": {name: str(distribution) for name, distribution in ranges.items()},
        "--trial-seeds": plan["trial_seeds"],
        "--seed": plan["seed"],
    }
    say: Say = (lambda _: None) if quiet else lambda line: print(line, file=sys.stderr)
    with _study_in(folder, terms) as study:
        search = Search(study, algorithm, env, env_args, start, ranges, plan["seed"])
        search.forget_unfinished()
        say(f"{algorithm} on {env}, starting from {base.entry}; varying {', '.join(ranges)}")
        try:
            while (done := len(search.finished())) < trials:
                trial = search.try_next(plan["trial_seeds"])
                say(f"{done + 1:>{len(str(trials))}}/{trials}  {_describe(search, trial)}")
            finals = [
                (trial, _confirm(search, trial, final_seeds, say)) for trial in search.finalists()
            ]
        except KeyboardInterrupt:
            raise KeyboardInterrupt(
                f"interrupted after {len(search.finished())} trials; the same command goes on"
            ) from None
        finally:
            _write_table(search, folder / "trials.csv")
        return _conclude(search, options, finals, folder)


@contextlib.contextmanager
def _study_in(folder: Path, terms: dict[str, Any]) -> Iterator[optuna.Study]:
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInputError(f"another process is using {folder}; wait for it") from None
        except OSError as error:
            raise BadInputError(f"could not use the folder {folder}: {error.strerror}") from None
        study = _open_study(folder / "study.db")
        if not study.get_trials(False, (TrialState.COMPLETE,)):
            study.set_user_attr("terms", terms)
        for name, earlier in study.user_attrs["terms"].items():
            if terms.get(name) != earlier:
                raise BadInputError(
                    f"{folder} holds a sweep whose {name} is {earlier}, not {terms.get(name)}; "
                    "give the same to go on with it, or another --out"
                )
        yield study


def _open_study(path: Path) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("select count(*) from sqlite_master")
    except sqlite3.Error as error:
        raise BadInputError(f"{path} is damaged ({error}); move it away to start again") from None
    # A path need not survive being written as a URL, so the connections are made here.
    storage = optuna.storages.RDBStorage("sqlite://", {"creator": lambda: sqlite3.connect(path)})
    return optuna.create_study(
        storage=storage,
        study_name="sweep",
        direction="maximize",
        pruner=PRUNER,
        load_if_exists=True,
    )


def _flags(search: Search, trial: FrozenTrial) -> str:
    chosen = space.as_options(trial, search.base)
    return " ".join(f"{name}={value}" for name, value in chosen.items()) or "the starting options"


def _measure(search: Search) -> str:
    return search.measure.removesuffix("_mean")


def _outcome(trial: FrozenTrial) -> str:
    return "failed" if "error" in trial.user_attrs else trial.state.name.lower()


def _describe(search: Search, trial: FrozenTrial) -> str:
    is_complete = trial.state == TrialState.COMPLETE
    result = f"{_measure(search)} {trial.value:.5g}" if is_complete else _outcome(trial)
    cause = f"\n    {trial.user_attrs['error']}" if "error" in trial.user_attrs else ""
    return f"{result:<15} {_flags(search, trial)}{cause}"


def _confirm(search: Search, trial: FrozenTrial, seeds: int, say: Say) -> float:
    try:
        returns = search.confirm(trial, seeds)
    except RunError as error:
        say(f"on fresh seeds  failed: {_flags(search, trial)}\n    {error}")
        return -math.inf
    mean, deviation = statistics.fmean(returns), statistics.pstdev(returns)
    result = f"{_measure(search)} {mean:.5g} +/- {deviation:.3g}"
    say(f"on {seeds} fresh seeds  {result}  {_flags(search, trial)}")
    return mean


def _write_table(search: Search, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, ["trial", "state", _measure(search), *search.space])
        table.writeheader()
        for number, trial in enumerate(search.finished(), 1):
            values = {name: search.base[name] for name in search.space}
            score = "" if trial.value is None else f"{trial.value:.7g}"
            result = {"trial": number, "state": _outcome(trial), _measure(search): score}
            table.writerow(values | space.as_options(trial, search.base) | result)


def _conclude(
    search: Search, options: Options, finals: list[tuple[FrozenTrial, float]], folder: Path
) -> Reply:
    winner, score = max(finals, key=lambda final: final[1])
    if score == -math.inf:
        raise RunError(f"every finalist failed on fresh seeds; see {folder / 'trials.csv'}")
    start = finals[0][1]
    chosen = space.as_options(winner, search.base)
    for name, value in chosen.items():
        options.set(name, value)
    config = folder / "best.yaml"
    options.save(config, search.env, to_pairs(search.env_args))
    finished = search.finished()
    against = f", against {start:.5g} with the starting options" if chosen else ""
    return {
        "config": str(config),
        "trials": len(finished),
        "pruned": sum(_outcome(trial) == "pruned" for trial in finished),
        search.measure: score,
        f"start_{search.measure}": start if math.isfinite(start) else None,
        "options": chosen,
        "text": f"best of {len(finished)} trials: {_flags(search, winner)}\n"
        f"{_measure(search)} {score:.5g} on fresh seeds{against}\n"
        f"to use it: tropism train {search.algorithm} --config {shlex.quote(str(config))}",
    }
