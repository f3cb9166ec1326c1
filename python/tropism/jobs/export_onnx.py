"""A policy as an ONNX graph, from raw observations to actions in the environment's units."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from tropism.jobs import Reply
from tropism.library import BadInputError
from tropism.policy import Policy, Space, action_scale
from tropism.policy_file import PolicyFile

# Old enough for most runtimes; the package would otherwise write its newest.
OPSET, IR_VERSION = 13, 7
LARGEST_FILE = 2**31 - 2**20  # Protobuf's limit, less room for the graph.
ACTIVATIONS = {"relu": "Relu", "tanh": "Tanh", "elu": "Elu", "leaky_relu": "LeakyRelu"}
BATCH_NORM_EPSILON = 1e-3
MOST_SDE_MEAN = 2
# What exploring and learning need, and acting does not.
NOT_FOR_ACTING = ("policy.log_std", "policy.value.", "observations.")

Operand = str | float | NDArray[Any]


class Graph:
    """Values go by name. A number or an array that is given as an operand becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        inputs = [x if isinstance(x, str) else self._constant(x) for x in operands]
        output = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output

    def _constant(self, value: float | NDArray[Any]) -> str:
        is_index = isinstance(value, np.ndarray) and value.dtype == np.int64
        array = np.asarray(value, np.int64 if is_index else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def run(run: str, out: str) -> Reply:
    policy = Policy.load(run)
    file = PolicyFile(Path(run))
    if sum(array.nbytes for array in file.arrays.values()) > LARGEST_FILE:
        raise BadInputError(f"the weights of {run} pass the 2 GB that an ONNX file holds")
    contents = _model(policy, file).SerializeToString()
    temporary = Path(f"{out}.{os.getpid()}.tmp")
    try:
        temporary.write_bytes(contents)
        temporary.replace(out)
    except OSError as error:
        temporary.unlink(missing_ok=True)
        raise OSError(f"could not write {out}: {error.strerror}") from error
    shapes = f"observation [N, {policy.size}] in, action [N, {policy.action.low.size}] out"
    return {"file": out, "bytes": len(contents), "text": f"wrote {out}: {shapes}"}


def _model(policy: Policy, file: PolicyFile) -> onnx.ModelProto:
    graph = Graph()
    arrays = dict(file.arrays)
    output = _network(graph, _senses(graph, "observation", policy, file), file, arrays)
    if unknown := [name for name in arrays if not name.startswith(NOT_FOR_ACTING)]:
        raise BadInputError(f"the ONNX export cannot express this policy's {unknown[0]}")
    _action(graph, output, policy.action, file)
    graph.nodes[-1].output[0] = "action"

    def port(name: str, size: int) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", size])]

    ports = port("observation", policy.size), port("action", policy.action.low.size)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "policy", *ports, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="tropism",
    )
    layout = ", ".join(f"{part.name or 'all'}: {part.low.size}" for part in policy.parts)
    facts = {"algorithm": policy.algorithm, "env": policy.env_id, "observation": layout}
    helper.set_model_props(model, facts)
    return model


def _senses(graph: Graph, raw: str, policy: Policy, file: PolicyFile) -> str:
    """Normalises continuous entries, and makes discrete ones one-hot."""
    values = raw
    if "observations.mean_and_scale" in file.arrays:
        mean, scale = file.arrays["observations.mean_and_scale"]
        limit = float(file.options["clip_obs"].replace("_", ""))
        values = graph("Clip", graph("Mul", graph("Sub", raw, mean), scale), -limit, limit)
    if not any(part.is_discrete for part in policy.parts):
        return values
    pieces, start = [], 0
    for part in policy.parts:
        columns = np.arange(start, start + part.low.size, dtype=np.int64)
        start += part.low.size
        if not part.is_discrete:
            pieces.append(graph("Gather", values, columns, axis=1))
            continue
        choices = [np.arange(a, b + 1.0) for a, b in zip(part.low, part.high, strict=True)]
        repeated = graph("Gather", raw, columns.repeat(list(map(len, choices))), axis=1)
        is_chosen = graph("Equal", repeated, np.concatenate(choices))
        pieces.append(graph("Cast", is_chosen, to=TensorProto.FLOAT))
    return graph("Concat", *pieces, axis=1)


def _network(graph: Graph, x: str, file: PolicyFile, arrays: dict[str, NDArray[Any]]) -> str:
    """Takes out of `arrays` each that it uses."""

    def take(layer: str, *names: str) -> list[NDArray[Any]]:
        return [arrays.pop(f"policy.{layer}.{name}")[0] for name in names]

    def dense(x: str, number: int, layer: str) -> str:
        if f"policy.norm{number}.mean" in arrays:
            mean, variance, gain, shift = take(f"norm{number}", "mean", "variance", "gain", "shift")
            scale = gain / np.sqrt(variance + BATCH_NORM_EPSILON)
            x = graph("Add", graph("Mul", graph("Sub", x, mean), scale), shift)
        return graph("Gemm", x, *take(layer, "weight", "bias"))

    activation = ACTIVATIONS[file.options["activation"].lower().replace("-", "_")]
    depth = 0
    while f"policy.hidden{depth}.weight" in arrays:
        x = graph(activation, dense(x, depth, f"hidden{depth}"))
        depth += 1
    return dense(x, depth, "output")


def _action(graph: Graph, output: str, space: Space, file: PolicyFile) -> str:
    if space.is_discrete:
        best = graph("Cast", graph("ArgMax", output, axis=1), to=TensorProto.FLOAT)
        return graph("Add", best, space.low)
    if file.kind == "squashed_gaussian" and "policy.log_std" in file.arrays:  # gSDE
        output = graph("Clip", output, -MOST_SDE_MEAN, MOST_SDE_MEAN)
    if file.kind != "gaussian":
        output = graph("Tanh", output)
    centre, half_range = action_scale(space.low, space.high)
    scaled = graph("Add", graph("Mul", output, half_range), centre)
    return graph("Min", graph("Max", scaled, space.low), space.high)
