"""Builds an ONNX graph whose values are rows of floats, one for each observation."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Operand = str | float | NDArray[Any]


class Graph:
    """Values go by name. A number or an array that is given as an operand becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        inputs = [x if isinstance(x, str) else self._constant(x) for x in operands]
        output = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output

    def add_input(self, name: str, size: int) -> str:
        self.inputs.append(_port(name, size))
        return name

    def add_output(self, name: str, size: int, value: str) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name], name))
        self.outputs.append(_port(name, size))

    def columns(self, x: str, first: int, count: int) -> str:
        return self("Slice", x, _indices(first), _indices(first + count), _indices(1))

    def reshape(self, x: str, *row_shape: int) -> str:
        return self("Reshape", x, _indices(-1, *row_shape))

    def join(self, *pieces: str) -> str:
        return self("Concat", *pieces, axis=1) if len(pieces) > 1 else pieces[0]

    def one_hot(self, x: str, first: int, choices: list[NDArray[Any]]) -> str:
        """Of the columns from `first` on, each of which has its array of choices."""
        columns = np.arange(first, first + len(choices), dtype=np.int64)
        repeated = self("Gather", x, columns.repeat(list(map(len, choices))), axis=1)
        is_chosen = self("Equal", repeated, np.concatenate(choices).astype(np.float32))
        return self("Cast", is_chosen, to=TensorProto.FLOAT)

    def _constant(self, value: float | NDArray[Any]) -> str:
        is_index = isinstance(value, np.ndarray) and value.dtype == np.int64
        array = np.asarray(value, np.int64 if is_index else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def _indices(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


def _port(name: str, size: int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", size])
