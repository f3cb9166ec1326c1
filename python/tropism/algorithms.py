"""A class for each algorithm that the library lists, with its options as keywords."""

import functools
import inspect
from collections.abc import Callable

from tropism import options, stubs
from tropism.model import Model


def _guard(option_names: set[str]) -> Callable[[Model, str, object], None]:
    """Stable-Baselines3's way to change an option would pass here, and change nothing."""

    def set_attribute(model: Model, name: str, value: object) -> None:
        if name in option_names:
            raise AttributeError(
                f"{name} cannot be set; save the model, and load(path, {name}=...)"
            )
        object.__setattr__(model, name, value)

    return set_attribute


@functools.cache
def class_of(algorithm: str) -> type[Model]:
    described = options.Options(algorithm).describe()
    *fixed, rest = list(inspect.signature(Model.__init__).parameters.values())[1:]
    keywords = [
        inspect.Parameter(
            info.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=stubs.default_of(info),
            annotation=stubs.type_of(info),
        )
        for info in described
    ]
    members = {
        "__setattr__": _guard({info.name for info in described}),
        "algorithm": algorithm,
        "__module__": "tropism",
        "__doc__": stubs.manual(algorithm),
        "__signature__": inspect.Signature([*fixed, *keywords, rest]),
    }
    return type(stubs.class_name(algorithm), (Model,), members)
