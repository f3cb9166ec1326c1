"""Reads a pickle as plain data. Nothing is imported or called: where the pickle asks for a call,
the result is a record of that request, and only names on an allow-list may be asked for."""

import pickletools
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tropism.library import BadInputError

MOST_OPERATIONS = 100_000

ALLOWED = re.compile(
    r"""collections\.OrderedDict
    | torch\.(Float|Double|Half|Long)Storage
    | torch\._utils\._rebuild_tensor_v2
    | numpy\.(dtype|ndarray)
    | numpy\._?core\.(multiarray\.(_reconstruct|scalar)|numeric\._frombuffer)
    | numpy\.random\.[\w.]+
    | gym(nasium)?\.(spaces\.[\w.]+|utils\.seeding\.[\w.]+)
    | stable_baselines3\.common\.(vec_env\.vec_normalize\.VecNormalize
                                 |running_mean_std\.RunningMeanStd)""",
    re.VERBOSE,
)
LITERAL = re.compile(r"BININT\d?|LONG[14]|BINFLOAT|(SHORT_)?BIN(UNICODE|BYTES)8?|BYTEARRAY8")
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}


@dataclass(repr=False, eq=False)
class Record:
    """An object that the pickle wanted made: name(*arguments), then given state and items."""

    name: str
    arguments: Any = ()
    state: Any = None
    items: dict[Any, Any] = field(default_factory=dict)


def load(data: bytes) -> Any:
    """A damaged pickle raises ValueError, LookupError, TypeError or AttributeError."""
    machine = _Machine()
    for count, (opcode, argument, _) in enumerate(pickletools.genops(data)):
        if count > MOST_OPERATIONS:
            raise BadInputError(
                f"its pickle is longer than the limit, {MOST_OPERATIONS} operations"
            )
        machine.do(opcode.name, argument)
    return machine.stack.pop()


def number_array(value: Any) -> NDArray[np.float64]:
    """The entries of a pickled number, or of a float array that numpy pickled, in C order."""
    if isinstance(value, int | float):
        return np.array([value], np.float64)
    if value.name.endswith("scalar"):
        (dtype, data), shape, is_fortran = value.arguments, (), False
    elif value.name.endswith("_frombuffer"):
        data, dtype, shape, order = value.arguments
        is_fortran = order == "F"
    else:
        _, shape, dtype, is_fortran, data = value.state
    code = {"<": "<", ">": ">"}[_key(dtype.state[1])] + _key(dtype.arguments[0])
    if code[1:] not in ("f4", "f8"):
        raise ValueError("an array does not hold floats")
    array = np.frombuffer(data, code).reshape(shape, order="F" if is_fortran else "C")
    return array.astype(np.float64).ravel()


def _key(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("a key is not text")
    return value


def _name(module: str, name: str) -> Record:
    whole = f"{_key(module)}.{_key(name)}"
    if not ALLOWED.fullmatch(whole):
        raise BadInputError(
            f"its pickle asks for {whole[:200]!r}, which no plain agent needs; nothing was run"
        )
    return Record(whole)


class _Machine:
    """The operations of protocols 2 to 5 that plain data needs; pickletools documents each."""

    def __init__(self) -> None:
        self.stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}

    def do(self, operation: str, argument: Any) -> None:
        stack = self.stack
        match operation:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                self._marks.append(len(stack))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                self._memo[len(self._memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(self._memo[argument])
            case "EMPTY_LIST" | "EMPTY_DICT":
                stack.append([] if operation == "EMPTY_LIST" else {})
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(self._pop(None if operation == "TUPLE" else int(operation[-1]))))
            case "APPEND" | "APPENDS":
                members = self._pop(1 if operation == "APPEND" else None)
                stack[-1].extend(members)
            case "SETITEM" | "SETITEMS":
                pairs = self._pop(2 if operation == "SETITEM" else None)
                target = stack[-1].items if isinstance(stack[-1], Record) else stack[-1]
                target.update(zip(map(_key, pairs[::2]), pairs[1::2], strict=True))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(_name(*(argument.split(" ") if argument else self._pop(2))))
            case "REDUCE" | "NEWOBJ":
                callee, arguments = self._pop(2)
                stack.append(Record(callee.name, arguments))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case "BINPERSID":
                stack.append(Record("persistent", stack.pop()))
            case _ if operation in CONSTANTS or LITERAL.fullmatch(operation):
                stack.append(CONSTANTS.get(operation, argument))
            case _:
                raise BadInputError(
                    f"its pickle uses {operation}, which no plain agent needs; nothing was run"
                )

    def _pop(self, count: int | None) -> list[Any]:
        """The top few values, or all since the last mark."""
        start = self._marks.pop() if count is None else max(0, len(self.stack) - count)
        values = self.stack[start:]
        del self.stack[start:]
        return values
