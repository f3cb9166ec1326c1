"""What comes before an agent's hidden layers: VecFrameStack, VecTransposeImage and its extractor.

It stacks frames oldest first, member by member, and keeps the members in their order. We stack
whole observations newest first, and put the pictures' features after all the numbers.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropism.gym.spaces import Image, Part
from tropism.library import BadInputError, SpaceKind
from tropism.sb3.archive import Tensors

ATARI_SHAPE = (4, 84, 84)
EXTRACTORS = ("FlattenExtractor", "CombinedExtractor", "NatureCNN")
# The actor's extractor is the first of these that the file has.
OWNERS = ("pi_", "", "q_net.", "actor.")
CNN_LAYERS = ("cnn.0", "cnn.2", "cnn.4", "linear.0")

Arrays = dict[str, NDArray[np.float64]]


class Senses(NamedTuple):
    parts: list[Part]  # Of the environment, before its wrappers.
    options: dict[str, Any]
    arrays: Arrays
    order: NDArray[np.int64]  # For each of our features, its place among theirs.


def convert(
    stacked: Sequence[Part],
    keywords: dict[str, Any],
    tensors: Tensors,
    frames: int,
    channels_first: bool,
) -> Senses:
    """`frames` is 0 if it is not known."""
    frames = frames or (4 if [part.shape for part in stacked] == [ATARI_SHAPE] else 1)
    extractor = _extractor(keywords, tensors)
    parts = [_unstack(part, frames, channels_first) for part in stacked]
    arrays: Arrays = {}
    pictures: list[NDArray[np.int64]] = []
    numbers, first = [], 0
    for part in stacked:
        if part.image:
            layers = _take_cnn(extractor, part)
            scale = 1 if keywords.get("normalize_images", True) else 255
            arrays |= _cnn(layers, f"policy.cnn{len(pictures)}", frames, scale)
            pictures.append(first + np.arange(layers[-1][1].size))
            first += pictures[-1].size
        else:
            numbers.append(first + _inputs_by_frame(part, frames))
            first += numbers[-1].size
    if extractor:
        raise BadInputError(
            f"its features extractor has {min(extractor)}, but must be NatureCNN on images of "
            "bytes, or have no weights"
        )
    options = {
        "frame_stack": frames,
        "cnn": "nature" if pictures else "auto",
        "cnn_features": pictures[0].size if pictures else 0,
    }
    order = [np.hstack(numbers).ravel(), *pictures] if numbers else pictures
    return Senses(parts, options, arrays, np.concatenate(order))


def _extractor(keywords: dict[str, Any], tensors: Tensors) -> Tensors:
    if text := keywords.get("features_extractor_class"):
        name = text.removeprefix("<class '").removesuffix("'>")
        if name.removeprefix("stable_baselines3.common.torch_layers.") not in EXTRACTORS:
            raise BadInputError(f"it has a features extractor of its own, {name}")
    for prefix in (f"{owner}features_extractor." for owner in OWNERS):
        if keys := [key for key in tensors if key.startswith(prefix)]:
            return {key.removeprefix(prefix): tensors[key] for key in keys}
    return {}


def _unstack(part: Part, frames: int, channels_first: bool) -> Part:
    """An agent's pictures always have their channels first."""
    if frames == 1 and not part.image:
        return part
    axis = 0 if part.image else -1
    if part.kind == SpaceKind.DISCRETE or not part.shape or part.shape[axis] % frames:
        raise BadInputError(
            f"it sees {part.name or 'an array'} of shape {part.shape}, which is no stack of "
            f"{frames} frames; check --frame-stack"
        )
    size = part.low.size // frames
    one = replace(part, shape=(size,), low=part.low[:size], high=part.high[:size])
    if not part.image:
        return one
    channels, height, width = part.shape
    return replace(one, image=Image(height, width, channels // frames, channels_first))


def _inputs_by_frame(part: Part, frames: int) -> NDArray[np.int64]:
    """The places of a part's inputs, with a row for each frame from the newest."""
    if part.kind == SpaceKind.DISCRETE:
        return np.arange(int((part.high - part.low + 1).sum(dtype=float)))[None]
    run = part.shape[-1] // frames if part.shape else 1
    places = np.arange(part.low.size).reshape(-1, frames, run)
    return places.swapaxes(0, 1)[::-1].reshape(frames, -1)


def _take_cnn(extractor: Tensors, part: Part) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    prefix = f"extractors.{part.name}." if part.name else ""
    if f"{prefix}{CNN_LAYERS[0]}.weight" not in extractor:
        raise BadInputError("it sees images without a NatureCNN, as an MlpPolicy does")
    names = [prefix + layer for layer in CNN_LAYERS]
    return [(extractor.pop(f"{name}.weight"), extractor.pop(f"{name}.bias")) for name in names]


def _cnn(
    layers: list[tuple[NDArray[Any], NDArray[Any]]], name: str, frames: int, scale: float
) -> Arrays:
    """Their images are [channel][row][column], and ours [row][column][channel]."""
    (first, second, third, dense), biases = zip(*layers, strict=True)
    newest_first = first.reshape(len(first), frames, -1)[:, ::-1].reshape(first.shape)
    weights = {
        "conv0": newest_first.astype(np.float64) * scale,
        "conv1": second,
        "conv2": third,
        "dense": dense.reshape(len(dense), len(third), -1, 1),
    }
    arrays: Arrays = {}
    for (layer, weight), bias in zip(weights.items(), biases, strict=True):
        arrays[f"{name}.{layer}.weight"] = weight.transpose(2, 3, 1, 0).astype(np.float64)
        arrays[f"{name}.{layer}.bias"] = bias.astype(np.float64)
    return arrays
