"""Which options a sweep varies, and over what."""

from collections.abc import Collection, Sequence

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tropism import stubs
from tropism.library import BadInputError
from tropism.options import Options

# A group is searched by default if the algorithm has the option that heads it.
USUAL = {
    "gamma": ["learning_rate=1e-4..1e-2", "gamma=0.9/0.95/0.98/0.99/0.995/0.999"],
    "gae_lambda": ["gae_lambda=0.8/0.9/0.95/1", "ent_coef=1e-6..0.05"],
    "clip_range": ["n_epochs=3..20", "batch_size=64/128/256/512"],
    "buffer_size": ["batch_size=32/64/128/256"],
    "n_critics": ["tau=0.002..0.1"],
    "exploration_fraction": ["exploration_fraction=0.05..0.45", "target_update_interval=10..10000"],
}
LOGARITHMIC_RATIO = 10

Space = dict[str, BaseDistribution]


def plain_name(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def choose(algorithm: str, search: Sequence[str], fixed: Collection[str]) -> Space:
    """The ranges that were asked for; or the usual ones, less the options that are held fixed."""
    known = Options(algorithm).all()
    space = dict(_parse(algorithm, entry) for entry in search)
    for name in space.keys() & {*fixed, "seed", "steps"}:
        raise BadInputError(f"{name} is the same in every trial, so it cannot be searched")
    usual = [entry for head, group in USUAL.items() if head in known for entry in group]
    free = [entry for entry in usual if entry.partition("=")[0] in known.keys() - set(fixed)]
    space = space or dict(_parse(algorithm, entry) for entry in free)
    if not space:
        raise BadInputError("every usual option is held fixed; name one to vary with --search")
    return space


def as_options(
    trial: optuna.Trial | optuna.trial.FrozenTrial, base: dict[str, str]
) -> dict[str, str]:
    """A number drawn for an option that falls linearly is where its fall starts."""
    chosen = {}
    for name, value in trial.params.items():
        falls = base[name].lower().startswith("lin_") and isinstance(value, float)
        drawn = trial.distributions[name]
        if isinstance(drawn, FloatDistribution):
            value = min(max(float(f"{value:.3g}"), drawn.low), drawn.high)
        chosen[name] = f"lin_{value}" if falls else str(value)
    return chosen


def _parse(algorithm: str, entry: str) -> tuple[str, BaseDistribution]:
    name, _, given = entry.partition("=")
    name = plain_name(name)
    is_range = ".." in given
    values = [value.strip() for value in given.split(".." if is_range else "/")]
    # 1...5 could be from 1 to 5, or to .5.
    if not all(values) or len(values) < 2 or (is_range and len(values) > 2) or "..." in given:
        raise BadInputError(
            f'--search is "{entry}", but must be NAME=LOW..HIGH or NAME=A/B/C, as in '
            "learning_rate=1e-4..1e-2 or net_arch=64,64/256,256"
        )
    options = Options(algorithm)
    for value in values:
        options.set(name, value)
    if not is_range:
        return name, CategoricalDistribution(values)
    try:
        low, high = sorted(map(float, values))
    except ValueError:
        raise BadInputError(f"{given} is not a range of numbers; list choices as A/B") from None
    log = low > 0 and high >= LOGARITHMIC_RATIO * low
    kind = next(stubs.type_of(info) for info in options.describe() if info.name == name)
    if kind.startswith("float"):
        return name, FloatDistribution(low, high, log=log)
    return name, IntDistribution(int(low), int(high), log=log)
