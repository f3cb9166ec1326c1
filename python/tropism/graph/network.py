"""From features to the action, by way of any recurrent cell."""

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from tropism.graph.builder import Graph
from tropism.graph.senses import see
from tropism.library import BadInputError
from tropism.policy import Policy, action_scale
from tropism.policy_file import PolicyFile

ACTIVATIONS = {"relu": "Relu", "tanh": "Tanh", "elu": "Elu", "leaky_relu": "LeakyRelu"}
BATCH_NORM_EPSILON = 1e-3
MOST_SDE_MEAN = 2
BEHAVIOUR_LOG_STD_RANGE = (-5, 2)
ILLEGAL_SCORE = -1e30
# What exploring and learning need, and acting does not.
NOT_FOR_ACTING = ("policy.log_std", "policy.value.", "observations.")


def build(policy: Policy, file: PolicyFile) -> Graph:
    graph = Graph()
    observation = graph.add_input("observation", policy.size)
    x = see(graph, observation, policy, file)
    cell: list[str] = []
    if "policy.memory.state.weight" in file.arrays:
        state_size, cell = _remember(graph, x, policy, file)
        x = graph.join(x, cell[0])
    bounds = _support(graph, x, file) if file.number("support_width") else None
    x = _hidden(graph, x, file)
    units = [_amounts(graph, x, file, bounds)] if policy.continuous_entries else []
    if _choice_counts(policy).size:
        units.append(_choices(graph, x, observation, policy, file))
    if unknown := [name for name in file.arrays if not name.startswith(NOT_FOR_ACTING)]:
        raise BadInputError(f"the ONNX export cannot express this policy's {unknown[0]}")
    if cell:
        graph.add_output("next_state", state_size, graph.join(*cell, *units))
    graph.add_output("action", policy.action.low.size, _to_env(graph, graph.join(*units), policy))
    graph.outputs.insert(0, graph.outputs.pop())
    return graph


def _choice_counts(policy: Policy) -> NDArray[np.int64]:
    discrete = slice(policy.continuous_entries, None)
    return (policy.action.high[discrete] - policy.action.low[discrete] + 1).astype(np.int64)


def _remember(graph: Graph, seen: str, policy: Policy, file: PolicyFile) -> tuple[int, list[str]]:
    """The state is h, any c, and the last action. Returns its size, and the new h and c."""
    weight, bias = file.take("memory.state", "weight", "bias")
    width, is_lstm = len(weight), file.choice("recurrent") == "lstm"
    cell_size = 2 * width if is_lstm else width
    state_size = cell_size + policy.action.low.size
    state = graph.add_input("state", state_size)
    inputs, continuous, counts = [seen], policy.continuous_entries, _choice_counts(policy)
    if continuous:
        inputs.append(graph.columns(state, cell_size, continuous))
    if counts.size:
        choices = [np.arange(counts.max())] * counts.size
        inputs.append(graph.one_hot(state, cell_size + continuous, choices))
    h = graph.columns(state, 0, width)
    of_input = graph("Gemm", graph.join(*inputs), *file.take("memory.input", "weight", "bias"))
    of_state = graph("Gemm", h, weight, bias)
    sums = graph("Add", of_input, of_state)

    def gate(number: int, function: str = "Sigmoid") -> str:
        return graph(function, graph.columns(sums, number * width, width))

    if is_lstm:
        kept = graph("Mul", gate(1), graph.columns(state, width, width))
        c = graph("Add", kept, graph("Mul", gate(0), gate(2, "Tanh")))
        return state_size, [graph("Mul", gate(3), graph("Tanh", c)), c]
    recalled = graph("Mul", gate(0), graph.columns(of_state, 2 * width, width))
    fresh = graph("Tanh", graph("Add", graph.columns(of_input, 2 * width, width), recalled))
    return state_size, [graph("Add", fresh, graph("Mul", gate(1), graph("Sub", h, fresh)))]


def _hidden(graph: Graph, x: str, file: PolicyFile) -> str:
    def normalised(x: str, number: int) -> str:
        if f"policy.norm{number}.mean" not in file.arrays:
            return x
        mean, variance, gain, shift = file.take(
            f"norm{number}", "mean", "variance", "gain", "shift"
        )
        scale = gain / np.sqrt(variance + BATCH_NORM_EPSILON)
        return graph("Add", graph("Mul", graph("Sub", x, mean), scale), shift)

    depth = file.count("hidden")
    for i in range(depth):
        x = graph("Gemm", normalised(x, i), *file.take(f"hidden{i}", "weight", "bias"))
        x = graph(ACTIVATIONS[file.choice("activation")], x)
    return normalised(x, depth)


def _support(graph: Graph, x: str, file: PolicyFile) -> tuple[str, str] | None:
    """The bounds around the cloned behaviour, if the policy keeps to them when it acts."""
    names = [f"hidden{i}" for i in range(file.count("hidden"))] + ["output", "log_std"]
    *hidden, output, log_std = (file.take(n, "weight", "bias", of="behaviour") for n in names)
    if not file.is_true("clip_to_support"):
        return None
    for layer in hidden:
        x = graph(ACTIVATIONS[file.choice("activation")], graph("Gemm", x, *layer))
    mean = graph("Gemm", x, *output)
    std = graph("Exp", graph("Clip", graph("Gemm", x, *log_std), *BEHAVIOUR_LOG_STD_RANGE))
    radius = graph("Mul", std, file.number("support_width"))
    return graph("Sub", mean, radius), graph("Add", mean, radius)


def _amounts(graph: Graph, x: str, file: PolicyFile, bounds: tuple[str, str] | None) -> str:
    output = graph("Gemm", x, *file.take("output", "weight", "bias"))
    if bounds:
        output = graph("Min", graph("Max", output, bounds[0]), bounds[1])
    if file.kind == "squashed_gaussian" and "policy.log_std" in file.arrays:  # gSDE
        output = graph("Clip", output, -MOST_SDE_MEAN, MOST_SDE_MEAN)
    return output if file.kind == "gaussian" else graph("Tanh", output)


def _choices(graph: Graph, x: str, observation: str, policy: Policy, file: PolicyFile) -> str:
    """The head has as many scores for each entry as the entry with the most choices needs."""
    head = "choices" if policy.continuous_entries else "output"
    scores = graph("Gemm", x, *file.take(head, "weight", "bias"))
    counts = _choice_counts(policy)
    is_real = (np.arange(counts.max()) < counts[:, None]).ravel()
    if policy.mask_size:
        columns = policy.size - policy.mask_size + np.cumsum(is_real, dtype=np.int64) - 1
        is_illegal = graph("Equal", graph("Gather", observation, columns, axis=1), 0.0)
        scores = graph("Where", is_illegal, ILLEGAL_SCORE, scores)
    if not is_real.all():
        scores = graph("Add", scores, np.where(is_real, 0, ILLEGAL_SCORE))
    by_entry = graph.reshape(scores, counts.size, counts.max())
    return graph("Cast", graph("ArgMax", by_entry, axis=2, keepdims=0), to=TensorProto.FLOAT)


def _to_env(graph: Graph, units: str, policy: Policy) -> str:
    low, high = policy.action.low, policy.action.high
    centre, half_range = action_scale(low, high)
    discrete = slice(policy.continuous_entries, None)
    centre[discrete], half_range[discrete] = low[discrete], 1
    scaled = graph("Add", graph("Mul", units, half_range), centre)
    return graph("Min", graph("Max", scaled, low), high)
