"""From an observation, and the frames before it, to the features of its numbers and pictures."""

import math

import numpy as np

from tropism.graph.builder import Graph
from tropism.policy import Policy
from tropism.policy_file import PolicyFile
from tropism.rows import Space

LEAST_SIDE_FOR_AUTO_CNN = 5


def see(graph: Graph, observation: str, policy: Policy, file: PolicyFile) -> str:
    frames, size = int(file.number("frame_stack", 1)), policy.size - policy.mask_size
    rows = _stack(graph, observation, size, frames)
    numbers: list[tuple[Space, str]] = []
    features: list[str] = []
    first = 0
    for part in policy.parts[: -1 if policy.mask_size else None]:
        values = graph.columns(rows, first, part.low.size)
        first += part.low.size
        if _has_cnn(part, file):
            image, channels = _image(graph, values, part, frames)
            features.append(_cnn(graph, image, channels, f"cnn{len(features)}", file))
        else:
            numbers.append((part, values))
    return graph.join(*([_inputs(graph, numbers, frames, file)] if numbers else []), *features)


def _stack(graph: Graph, observation: str, size: int, frames: int) -> str:
    """A row for each frame of each observation, the newest first."""
    if frames == 1:
        return observation
    kept = (frames - 1) * size
    stack = graph.join(graph.columns(observation, 0, size), graph.add_input("frames", kept))
    graph.add_output("next_frames", kept, graph.columns(stack, 0, kept))
    return graph.reshape(stack, size)


def _inputs(graph: Graph, numbers: list[tuple[Space, str]], frames: int, file: PolicyFile) -> str:
    """Normalises continuous entries, and makes discrete ones one-hot."""
    pieces, first, width = [], 0, 0
    for part, values in numbers:
        size = part.low.size
        if part.is_discrete:
            choices = [np.arange(a, b + 1.0) for a, b in zip(part.low, part.high, strict=True)]
            values = graph.one_hot(values, 0, choices)
        elif "observations.mean_and_scale" in file.arrays:
            mean, scale = file.arrays["observations.mean_and_scale"][:, first : first + size]
            limit = file.number("clip_obs")
            values = graph("Clip", graph("Mul", graph("Sub", values, mean), scale), -limit, limit)
        pieces.append(values)
        first += size
        width += sum(map(len, choices)) if part.is_discrete else size
    return graph.reshape(graph.join(*pieces), frames * width)


def _has_cnn(part: Space, file: PolicyFile) -> bool:
    if not part.picture_shape or file.choice("cnn") == "none":
        return False
    sides = part.picture_shape[1:] if part.is_channels_first else part.picture_shape[:2]
    return file.choice("cnn") != "auto" or min(sides) >= LEAST_SIDE_FOR_AUTO_CNN


def _image(graph: Graph, values: str, part: Space, frames: int) -> tuple[str, int]:
    """As ONNX's convolutions take it, [N, channels, height, width], and its channels."""
    assert part.picture_shape
    image = graph.reshape(graph("Mul", values, 1 / float(part.high[0])), *part.picture_shape)
    if part.is_channels_first:
        channels, height, width = part.picture_shape
    else:
        height, width, channels = part.picture_shape
        image = graph("Transpose", image, perm=[0, 3, 1, 2])
    return graph.reshape(image, frames * channels, height, width), frames * channels


def _cnn(graph: Graph, x: str, channels: int, name: str, file: PolicyFile) -> str:
    depth = file.count(f"{name}.conv")
    for i in range(depth):
        weight, bias = file.take(f"{name}.conv{i}", "weight", "bias")
        size = math.isqrt(len(weight) // channels)
        # The designs differ in depth: small for a grid, small for a picture, and nature.
        stride = {1: (1,), 2: (size, 2), 3: (4, 2, 1)}[depth][i]
        filters = weight.reshape(size, size, channels, -1).transpose(3, 2, 0, 1)
        x = graph("Relu", graph("Conv", x, filters, bias[0], strides=[stride, stride]))
        channels = len(filters)
    weight, bias = file.take(f"{name}.dense", "weight", "bias")
    flat = graph("Flatten", graph("Transpose", x, perm=[0, 2, 3, 1]))
    return graph("Relu", graph("Gemm", flat, weight, bias))
