"""A class for each algorithm that the library lists, with its options as keywords."""

import functools
import inspect

from tropism import options, stubs
from tropism.model import Model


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
        "algorithm": algorithm,
        "__module__": "tropism",
        "__doc__": stubs.manual(algorithm),
        "__signature__": inspect.Signature([*fixed, *keywords, rest]),
    }
    return type(stubs.class_name(algorithm), (Model,), members)
