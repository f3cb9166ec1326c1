"""Minari's datasets, through its own storage classes. Nothing is downloaded, and no environment
that a dataset names is made."""

from __future__ import annotations

import dataclasses
import importlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import Space, spaces

from tropism.gym.registry import parse_argument
from tropism.gym.spaces import Actions
from tropism.library import BadInputError
from tropism.logs.writer import Handle, Writer

if TYPE_CHECKING:
    from tropism.dataset import Dataset

ID = re.compile(r"([-\w]{2,}/)*[-\w]+-v\d+")
MASK = "action_mask"


def _import(name: str) -> Any:
    try:
        return importlib.import_module(f"minari.{name}")
    except ImportError as error:
        raise BadInputError(
            f"Minari's datasets need its package: pip install 'minari[hdf5]' pillow ({error})"
        ) from error


def _root() -> Path:
    return Path(os.environ.get("MINARI_DATASETS_PATH", Path.home() / ".minari" / "datasets"))


def _find_data(name: str) -> Path:
    folder = Path(name) if Path(name).exists() else _root() / name
    for data in (folder / "data", folder):
        if (data / "metadata.json").is_file():
            return data
    if folder.exists():
        raise BadInputError("it is a folder, but no Minari dataset: it has no data/metadata.json")
    raise BadInputError(
        f"there is no such file, nor a Minari dataset in {_root()}; to fetch one, run: "
        f"minari download {name}"
    )


def read(name: str) -> tuple[Handle, list[str]]:
    data = _find_data(name)
    try:
        return _read(data)
    except ImportError as error:
        raise BadInputError(f"{error} Pictures need pillow too.") from error
    except BadInputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AssertionError) as error:
        raise BadInputError(f"it is damaged: {type(error).__name__}: {error}") from error


def _read(data: Path) -> tuple[Handle, list[str]]:
    metadata = json.loads((data / "metadata.json").read_bytes())
    if not {"observation_space", "action_space"} <= metadata.keys():
        raise BadInputError("its metadata states no spaces; save it again with a later Minari")
    observation_space = _read_space(json.loads(metadata["observation_space"]))
    action_space = _read_space(json.loads(metadata["action_space"]))
    # Minari assumes JPEG even for datasets from before it had that.
    is_jpeg = metadata.get(
        "jpeg_encoding", not metadata.get("minari_version", "").startswith("0.4")
    )
    storage = _import("dataset._storages").get_minari_storage(metadata.get("data_format", "hdf5"))(
        data, observation_space, action_space, is_jpeg
    )
    env_id, env_args, notes = _read_env(json.loads(metadata.get("env_spec") or "{}"))

    writer, has_mask, steps = None, False, 0
    for episode in storage.get_episodes(range(metadata["total_episodes"])):
        masks = np.asarray((episode["infos"] or {}).get(MASK))
        count = len(episode["rewards"])
        if writer is None:
            has_mask = masks.shape == (count + 1, Actions(action_space).choices)
            plan: dict[str, Any] = {"env_id": env_id, "env_args": env_args, "has_mask": has_mask}
            writer = Writer(observation_space, action_space, **plan)
        arrays = {
            "actions": episode["actions"],
            "rewards": episode["rewards"],
            "observations": _rows(episode["observations"], slice(-1)),
            "next_observations": _rows(episode["observations"], slice(1, None)),
            "terminated": episode["terminations"],
            "truncated": episode["truncations"],
            "episode_ids": np.full(count, episode["id"]),
        }
        try:
            writer.add(arrays, episode["infos"][MASK] if has_mask else None)
        except BadInputError as error:
            raise BadInputError(
                f"in episode {episode['id']}, which starts at row {steps}, {error}"
            ) from None
        steps += count
    if writer is None:
        raise BadInputError("it has no episodes")
    if steps != metadata["total_steps"]:
        notes.append(f"has {steps} steps, though its metadata says {metadata['total_steps']}")
    return writer.finish(), notes


def _read_space(described: Any) -> Space[Any]:
    """Minari's own reader would sort a Dict's members."""
    members = described.get("subspaces")
    if described["type"] == "Dict":
        return spaces.Dict([(key, _read_space(member)) for key, member in members.items()])
    if described["type"] == "Tuple":
        return spaces.Tuple(map(_read_space, members))
    space: Space[Any] = _import("serialization").deserialize_space(described)
    return space


def _read_env(spec: Any) -> tuple[str | None, list[str], list[str]]:
    # Opening MODULE:ID would import a module that the data has named.
    if not spec or ":" in spec["id"]:
        return None, [], []
    if wrappers := [wrapper["name"] for wrapper in spec.get("additional_wrappers", ())]:
        return None, [], [f"is of {spec['id']} as wrapped in {', '.join(wrappers)}"]
    known = gymnasium.registry.get(spec["id"])
    usual = {**known.kwargs, "max_episode_steps": known.max_episode_steps} if known else {}
    given = {**spec.get("kwargs", {}), "max_episode_steps": spec.get("max_episode_steps")}
    given.pop("render_mode", None)
    args = [f"{key}={value!r}" for key, value in given.items() if value != usual.get(key)]
    return spec["id"], args, []


def _rows(array: Any, rows: slice) -> Any:
    if isinstance(array, Mapping):
        return {key: _rows(member, rows) for key, member in array.items()}
    return (
        tuple(_rows(member, rows) for member in array) if isinstance(array, tuple) else array[rows]
    )


def write(dataset: Dataset, name: str, overwrite: bool) -> Path:
    """`name` is an id, or a folder that starts with / or a dot. Returns the folder."""
    is_folder = name.startswith(("/", "."))
    folder = Path(name).absolute() if is_folder else _root() / name
    dataset_id = folder.name if is_folder else name
    if not ID.fullmatch(dataset_id):
        raise BadInputError(
            f'"{dataset_id}" is no Minari id, which is like pendulum-v0 or mine/pendulum-v0; a '
            "folder starts with / or ./ and ends in one"
        )
    if folder.exists() and not (overwrite and (folder / "data" / "metadata.json").is_file()):
        raise BadInputError(f"{folder} exists; only a Minari dataset is replaced, with overwrite")
    _import("dataset.minari_storage")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        _write_data(dataset, dataset_id, Path(scratch, "data"))
        folder.mkdir(exist_ok=True)
        if (folder / "data").exists():
            shutil.move(folder / "data", Path(scratch, "old"))
        shutil.move(Path(scratch, "data"), folder / "data")
    namespace, namespaces = dataset_id.rpartition("/")[0], _import("namespace")
    if namespace and namespace not in namespaces.list_local_namespaces():
        namespaces.create_namespace(namespace)
    return folder


def _write_data(dataset: Dataset, dataset_id: str, data: Path) -> None:
    try:
        storage = _import("dataset.minari_storage").MinariStorage.new(
            data,
            dataset.observation_space,
            dataset.action_space,
            _write_env(dataset.env_id, dataset.env_args),
            jpeg_encoding=False,
        )
    except ImportError as error:
        raise BadInputError(f"{error} It needs pillow too.") from error
    version = importlib.import_module("minari").__version__
    storage.update_metadata({"dataset_id": dataset_id, "minari_version": version})
    episodes = (episode for episode in dataset if len(episode.rewards))
    storage.update_episodes(map(_buffer, episodes))


def _buffer(episode: Any) -> Any:
    is_last = np.arange(len(episode.rewards), 0, -1) == 1
    return _import("data_collector").EpisodeBuffer(
        observations=episode.observations,
        actions=episode.actions,
        rewards=episode.rewards.astype(np.float64),
        terminations=is_last & episode.terminated,
        truncations=is_last & (not episode.terminated),
        infos={} if episode.masks is None else {MASK: episode.masks},
    )


def _write_env(env_id: str | None, args: Sequence[str]) -> Any:
    spec = gymnasium.registry.get((env_id or "").removeprefix("gym:"))
    if spec is None or not isinstance(spec.entry_point, str):
        return None
    keywords = dict(map(parse_argument, args))
    keywords.pop("env_workers", None)
    limit = keywords.pop("max_episode_steps", spec.max_episode_steps)
    return dataclasses.replace(spec, max_episode_steps=limit, kwargs={**spec.kwargs, **keywords})
