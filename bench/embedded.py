"""What an exported policy costs on a Cortex-M4F, and on this machine: bench/embedded.py RUN

It needs Debian's gcc-arm-none-eabi, libnewlib-arm-none-eabi and qemu-user.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TROPISM = Path(__file__).resolve().parents[1] / "build" / "tropism"
M4 = shlex.split(
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -O2"
    " -ffunction-sections -fdata-sections -Wl,--gc-sections --specs=nano.specs -nostartfiles"
)
COUNTED_ACTIONS, TIMED_ACTIONS = 20, 200_000

ACT = """
#include "policy.h"
policy_state state;
float observation[POLICY_OBSERVATION_SIZE], action[POLICY_ACTION_SIZE];

static void act(long count)
{
    for (long n = 0; n < count; n++) {
        for (int i = 0; i < POLICY_OBSERVATION_SIZE; i++)
            observation[i] = (float)((n * 7 + i * 13) % 41 - 20) / 20;
        policy_act(&state, observation, action);
    }
}
"""
# It ends by Linux's exit call, which qemu-arm serves.
BARE = ACT + 'void _start(void) { act(COUNT); __asm__("movs r0, #0; movs r7, #1; svc #0"); }\n'
HOSTED = f"""{ACT}
#include <stdio.h>
#include <time.h>
int main(void) {{ act({TIMED_ACTIONS}); printf("%g", (double)clock() / CLOCKS_PER_SEC); }}
"""


def output_of(folder: Path, *words: object) -> str:
    return subprocess.check_output([str(word) for word in words], cwd=folder, text=True)


def count_instructions(folder: Path) -> float:
    """Of one action, without those of the loop around it. qemu logs each with its function."""
    output_of(folder, *M4, f"-DCOUNT={COUNTED_ACTIONS}", "bare.c", "policy.c", "-lm")
    output_of(folder, "qemu-arm", "-singlestep", "-d", "exec,nochain", "-D", "trace", "a.out")
    with (folder / "trace").open() as trace:
        return sum(not line.endswith("_start\n") for line in trace) / COUNTED_ACTIONS


def measure(run: Path, folder: Path) -> None:
    output_of(folder, TROPISM, "export", run, "--format", "c", "--out", "policy.c")
    (folder / "bare.c").write_text(BARE)
    (folder / "hosted.c").write_text(HOSTED)

    output_of(folder, *M4, "-Wl,--entry=policy_act", "policy.c", "-lm")
    text, data, bss = map(int, output_of(folder, "arm-none-eabi-size", "a.out").split()[6:9])
    output_of(folder, *M4, "-fstack-usage", "-c", "policy.c")
    frames = [int(line.split("\t")[1]) for line in (folder / "policy.su").read_text().splitlines()]
    width = re.findall(r"layers\[2\]\[(\d+)\]", (folder / "policy.h").read_text())[0]
    print(f"flash, with what it needs of libm: {text + data} bytes")
    print(f"policy_state: {2 * 4 * int(width)} bytes; other static RAM: {data + bss} bytes")
    print(f"stack frames of policy.c together, without libm's: {sum(frames)} bytes")
    print(f"Cortex-M4 instructions an action: {count_instructions(folder):.0f}")

    output_of(folder, "cc", "-O2", "hosted.c", "policy.c", "-lm")
    seconds = min(float(output_of(folder, "./a.out")) for _ in range(3))
    print(f"on this machine: {seconds / TIMED_ACTIONS * 1e6:.2f} microseconds an action")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]).resolve(), Path(scratch))
