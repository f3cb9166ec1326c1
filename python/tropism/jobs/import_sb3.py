"""`tropism import`: a Stable-Baselines3 agent as a run."""

import contextlib
import ctypes
import shlex
import sys
import zipfile
import zlib
from collections.abc import Iterator
from ctypes import POINTER, c_bool, c_char_p, c_int32, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from tropism import library
from tropism.gym import masks
from tropism.gym.bridge import describe, describe_structure
from tropism.gym.spaces import Actions, Observations
from tropism.jobs import Reply
from tropism.library import BadInputError, text
from tropism.options import Options
from tropism.sb3 import archive, networks, senses, spaces, statistics

# What reading a file of the wrong structure comes to.
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError)


class _Array(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("count", c_size_t), ("values", c_void_p))


class _ForeignPolicy(ctypes.Structure):
    _fields_ = (
        ("options", c_void_p),
        ("env_id", c_char_p),
        ("observation_parts", POINTER(library.Space)),
        ("observation_part_count", c_int32),
        ("action", library.Space),
        ("arrays", POINTER(_Array)),
        ("array_count", c_size_t),
        ("structure", library.Structure),
    )


def run(
    agent: str,
    env: str | None,
    vecnormalize: str | None,
    out: str,
    overwrite: bool,
    frame_stack: int = 0,
    channels_first: bool = False,
) -> Reply:
    with _reading(agent):
        data, tensors = archive.read_agent(agent)
        weights = sum(tensor.size for tensor in tensors.values())
        observations = Observations(spaces.observation_space(data["observation_space"], weights))
        actions = Actions(spaces.action_space(data["action_space"], weights))
        keywords = data["policy_kwargs"] or {}
        seen = senses.convert(observations.parts, keywords, tensors, frame_stack, channels_first)
        algorithm, shape, arrays, has_mask = networks.convert(data, tensors, seen, actions.part)
        observations.parts = seen.parts
        observations.mask_size = actions.choices if has_mask else 0
        options = Options(algorithm)
        options.start_from(env, None, "auto")
        known = options.all()
        options.update({name: value for name, value in shape.items() if name in known})
        options.update({"normalize": False})
    if vecnormalize:
        with _reading(vecnormalize):
            normaliser, moments = statistics.read(vecnormalize, seen.parts, shape["frame_stack"])
            options.update(normaliser)
            arrays |= moments
    _write(options, env, observations, actions, arrays, out, overwrite)
    if not vecnormalize:
        _warn_of_statistics(Path(agent), algorithm, data.get("_last_original_obs"))
    widths = ",".join(map(str, shape["net_arch"])) or "none"
    stack = f" and frame_stack {shape['frame_stack']}" if shape["frame_stack"] > 1 else ""
    return {
        "run": out,
        "algorithm": algorithm,
        "net_arch": shape["net_arch"],
        "frame_stack": shape["frame_stack"],
        "text": f"imported {algorithm}'s policy, with hidden layers {widths}{stack}, into {out}\n"
        f"to score it: tropism eval {shlex.quote(out)}{'' if env else ' ENV'}",
    }


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"cannot import {path}: {error}") from error
    except OSError as error:
        raise BadInputError(f"could not read {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise BadInputError(f"cannot import {path}: it is not a whole zip ({error})") from error
    except DAMAGE as error:
        cause = f"{type(error).__name__}: {error}"[:300]
        raise BadInputError(f"cannot import {path}: it is damaged ({cause})") from error


def _warn_of_statistics(agent: Path, algorithm: str, unnormalised: object) -> None:
    """On-policy agents keep an unnormalised observation only when under VecNormalize."""
    nearby = [agent.parent / folder / "vecnormalize.pkl" for folder in ("", agent.stem)]
    found = next((path for path in nearby if path.is_file()), None)
    if found or (unnormalised and algorithm in ("a2c", "ppo")):
        print(
            "warning: this agent seems to have been trained with VecNormalize, and acts wrongly "
            f"without its statistics; import it again with --vecnormalize {found or 'FILE'}",
            file=sys.stderr,
        )


def _write(
    options: Options,
    env: str | None,
    observations: Observations,
    actions: Actions,
    arrays: senses.Arrays,
    out: str,
    overwrite: bool,
) -> None:
    flat = {name: np.ravel(array) for name, array in arrays.items()}
    named = [_Array(name.encode(), array.size, array.ctypes.data) for name, array in flat.items()]
    parts = observations.parts + ([masks.part(actions.choices)] if observations.mask_size else [])
    foreign = _ForeignPolicy(
        options.handle,
        text(env or ""),
        (library.Space * len(parts))(*map(describe, parts)),
        len(parts),
        describe(actions.part),
        (_Array * len(named))(*named),
        len(named),
        describe_structure(observations, actions),
    )
    library.call("trop_import_policy", ctypes.byref(foreign), text(out), c_bool(overwrite))
