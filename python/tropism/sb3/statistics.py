"""The statistics that VecNormalize saves, as our normaliser's arrays and options."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tropism.gym.spaces import Part
from tropism.library import BadInputError, SpaceKind
from tropism.sb3 import pickles
from tropism.sb3.archive import MOST_OTHER_BYTES
from tropism.sb3.senses import Arrays

OUR_EPSILON = 1e-8
FEWEST_SAMPLES = 2  # With fewer, our normaliser does not scale.


def read(path: str, parts: Sequence[Part], frames: int) -> tuple[dict[str, Any], Arrays]:
    with Path(path).open("rb") as file:
        contents = file.read(MOST_OTHER_BYTES + 1)
    if len(contents) > MOST_OTHER_BYTES:
        raise BadInputError(f"it is larger than the limit, {MOST_OTHER_BYTES} bytes")
    saved = pickles.load(contents) if contents.startswith(b"\x80") else None
    if not isinstance(saved, pickles.Record) or not saved.name.endswith("VecNormalize"):
        raise BadInputError("VecNormalize.save did not write it")
    state = saved.state
    kinds = {"norm_obs": bool(state["norm_obs"]), "norm_reward": bool(state["norm_reward"])}
    options = {"normalize": kinds, "clip_obs": _number(state["clip_obs"])}
    if not state["norm_obs"]:
        return options, {}

    if frames > 1:
        raise BadInputError("it normalises stacked frames, which tropism does in another way")
    moments = state["obs_rms"]
    if isinstance(moments, pickles.Record):
        moments = moments.items or {"": moments}
    if strangers := moments.keys() - {part.name for part in parts}:
        raise BadInputError(f"it is for another observation than the agent's: {min(strangers)!r}")
    if any(part.image and part.name in moments for part in parts):
        raise BadInputError("it normalises a picture, which tropism never does")
    means, variances, count = [], [], float(FEWEST_SAMPLES)
    for part in (part for part in parts if not part.image):
        mean, variance = np.zeros(part.low.size), np.ones(part.low.size)
        if part.name in moments:
            fields = moments[part.name].state
            mean = pickles.number_array(fields["mean"])
            variance = pickles.number_array(fields["var"]) + _number(state["epsilon"])
            count = max(count, _number(fields["count"]))
        elif part.kind == SpaceKind.CONTINUOUS and part.high.max() > _number(state["clip_obs"]):
            raise BadInputError(f"it leaves out {part.name!r}, but tropism normalises every Box")
        if mean.size != part.low.size:
            raise BadInputError(
                f"it is for {mean.size} numbers, but the agent sees {part.low.size}"
            )
        if not np.all(variance > 0):
            raise ValueError("a variance is not positive")
        means.append(mean)
        variances.append(variance - OUR_EPSILON)
    return options, {
        "observations.count": np.array([count]),
        "observations.mean": np.concatenate(means),
        "observations.spread": np.concatenate(variances) * count,
    }


def _number(value: Any) -> float:
    return float(pickles.number_array(value).item())
