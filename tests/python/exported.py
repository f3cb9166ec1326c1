"""The ways to make a saved policy act. Each takes a command whose folder holds `run`, rows of
observations and, for a policy with memory, a flag for each row that starts an episode."""

import ctypes
import re
import shlex
import subprocess

import numpy as np
import onnx
import onnxruntime

from tropism.jobs import export_onnx

STRICT = shlex.split(
    "-std=c99 -O2 -Wall -Wextra -Werror -pedantic -Wshadow -Wconversion -Wdouble-promotion"
)
CORTEX_M4 = shlex.split(
    "clang --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -mfpu=fpv4-sp-d16"
    " -isystem /usr/include/newlib"
)
LIBC = {"tanhf", "expf", "remainderf", "memset", "memmove"}
GUARD_BYTES = 1 << 16


def act(command, observations, starts=None):
    header, table = "", observations.astype(np.float32)
    if starts is not None:
        header = ",".join(["episode_start", *(f"x{i}" for i in range(table.shape[1]))])
        table = np.column_stack([starts, table])
    np.savetxt(command.folder / "seen.csv", table, "%.9g", ",", header=header, comments="")
    printed = command("act", "run", "--observations", "seen.csv").stdout
    return np.loadtxt(printed.splitlines(), delimiter=",", ndmin=2)


def act_in_c(command, observations, starts=None, name="policy"):
    """The export must also build strictly, for a microcontroller too."""
    folder = command.folder
    command("export", "run", "--format", "c", "--out", "net.c", "--name", name)
    subprocess.check_call([*CORTEX_M4, *STRICT, "-c", "net.c"], cwd=folder)
    needed = subprocess.check_output(["readelf", "-sW", "net.o"], cwd=folder, text=True)
    assert set(re.findall(r"UND (?!__aeabi_(?:mem|unwind))(\w+)", needed)) <= LIBC
    (folder / "sized.c").write_text(
        f'#include "net.c"\nint sizes[] = {{sizeof({name}_state), {name.upper()}_ACTION_SIZE}};\n'
    )
    subprocess.check_call(
        ["cc", *STRICT, "-shared", "-fPIC", "sized.c", "-o", "net.so", "-lm"], cwd=folder
    )

    library = ctypes.CDLL(str(folder / "net.so"))
    state_bytes, action_size = (ctypes.c_int * 2).in_dll(library, "sizes")
    state = np.full(state_bytes + GUARD_BYTES, 0xFF, np.uint8)  # As floats, NaN.
    actions = np.zeros((len(observations), action_size), np.float32)
    for i, observation in enumerate(observations.astype(np.float32)):
        if i == 0 or (starts is not None and starts[i]):
            library[f"{name}_reset"](state.ctypes)
        library[f"{name}_act"](state.ctypes, observation.ctypes, actions[i].ctypes)
    assert np.all(state[state_bytes:] == 0xFF)
    return actions


def act_in_onnx(command, observations, starts):
    """Each step is taken in a batch, beside an episode that must not leak into it."""
    path = command.folder / "net.onnx"
    export_onnx.run(str(command.folder / "run"), str(path))
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    carried = {port.name: np.zeros((2, port.shape[1]), "f4") for port in session.get_inputs()[1:]}
    outputs, actions = ["action", *(f"next_{name}" for name in carried)], []
    for i, start in enumerate(starts):
        for rows in carried.values() if start else ():
            rows[1] = 0
        action, *after = session.run(outputs, {"observation": observations[[-i, i]], **carried})
        carried = dict(zip(carried, after, strict=True))
        actions.append(action[1])
    return np.array(actions)
