"""Each algorithm's name, help and type hints, from the library's tables.

The build runs this module to write `__init__.pyi`, so it needs only the standard library.
"""

import ast
import contextlib
import textwrap
from pathlib import Path

from tropism.options import OptionInfo, Options, algorithms

# By how the library's words for what an option accepts begin. The rest are choices of words.
TYPES = {
    "a whole number": "int",
    "a number X": "float | str",
    "a number": "float",
    "auto, or a number": "float | str",
    "none, or a number": "float | None",
    "true or false": "bool",
    "up to": "Sequence[int] | str",
    "text": "str | PathLike[str] | None",
}

WIDER_TYPES = {
    "train_freq": "int | tuple[int, str]",
    **dict.fromkeys(
        [
            "goal",
            "goal_thresholds",
            "hidden_entries",
            "subgoal_angles",
            "subgoal_entries",
            "subgoal_high",
            "subgoal_low",
            "subgoal_thresholds",
        ],
        "Sequence[float] | str | None",
    ),
    "data": "Dataset | Place | Sequence[Place] | None",
    "teacher": "Model | Callable[..., Any] | Place | None",
}

OWN_KEYWORDS = """\
env: An id, a gymnasium.Env, a gymnasium.vector.VectorEnv, or a function that makes an Env.
    "MlpPolicy" may come before it.
env_args: Keywords for an environment that is given by id.
env_workers: Worker processes in which the copies of a Gymnasium environment step.
eval_env: A second environment for periodic evaluations, beside an instance or a function.
config: A YAML file of options, ours or RL Zoo's, in place of the preset.
preset: "auto" starts from the options tuned for the task, and None from the defaults below.
out: A folder in which to keep the run: its config, policies, checkpoint, logs and curve.
overwrite: Replace a run that is in that folder.
verbose: 1 prints progress on standard error.
policy_kwargs: As Stable-Baselines3's, such as dict(net_arch=[64, 64]).
"""

HEADER = '''\
"""Written by tropism.stubs when the package is built."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

from tropism.dataset import Dataset as Dataset
from tropism.dataset import Episode as Episode
from tropism.environment import EnvLike
from tropism.library import BadInputError as BadInputError
from tropism.library import RunError as RunError
from tropism.model import Model as Model
from tropism.options import Place
from tropism.progress import Progress as Progress
from tropism.scores import HeldOutScore as HeldOutScore
from tropism.scores import Score as Score

__version__: str
load = Model.load
'''

CLASS = '''
class {name}(Model):
    """{manual}
    """

    def __init__(
        {shared},
        policy: str = "MlpPolicy",
        policy_kwargs: Mapping[str, Any] | None = None,
{keywords}    ) -> None: ...
'''


def class_name(algorithm: str) -> str:
    spellings = {"crossq": "CrossQ", "support": "Support", "dagger": "DAgger"}
    spellings |= {"hac-teacher": "HACTeacher", "hdagger": "HDagger", "apex": "ApeX"}
    return spellings.get(algorithm, algorithm.upper().replace("-", ""))


def type_of(info: OptionInfo) -> str:
    if info.name in WIDER_TYPES:
        return WIDER_TYPES[info.name]
    choice = "str | bool" if "true" in info.accepts else "str"
    return next((kind for words, kind in TYPES.items() if info.accepts.startswith(words)), choice)


def default_of(info: OptionInfo) -> object:
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(info.default.capitalize())
    return info.default


def manual(algorithm: str) -> str:
    entries = [
        f"{info.name}={default_of(info)!r}: {info.help}. Takes {info.accepts}."
        for info in Options(algorithm).describe()
    ]
    options = "\n".join(textwrap.fill(entry, 92, subsequent_indent="    ") for entry in entries)
    return (
        f"{algorithms()[algorithm]}.\n\n{OWN_KEYWORDS}\n"
        f"Options, with their defaults. A task's preset changes some of them.\n\n{options}"
    )


def _shared_parameters() -> str:
    """Those of Model, read from its source, as importing that needs numpy."""
    source = ast.parse(Path(__file__).with_name("model.py").read_text(encoding="utf-8"))
    functions = (node for node in ast.walk(source) if isinstance(node, ast.FunctionDef))
    parameters = next(node.args for node in functions if node.name == "__init__")
    parameters.kwarg = None
    return ast.unparse(parameters)


def stub() -> str:
    classes = (
        CLASS.format(
            name=class_name(algorithm),
            shared=_shared_parameters(),
            manual=textwrap.indent(manual(algorithm), "    ").lstrip(),
            keywords="".join(
                f"        {info.name}: {type_of(info)} = ...,\n"
                for info in Options(algorithm).describe()
            ),
        )
        for algorithm in algorithms()
    )
    return HEADER + "".join(classes)


if __name__ == "__main__":
    Path(__file__).with_name("__init__.pyi").write_text(stub(), encoding="utf-8")
