"""Updates a second on a dataset, beside d3rlpy's. Both are timed by the CPU's clock."""

import json
import resource
import statistics
import tempfile
from pathlib import Path

from harness.bench import Bench
from harness.processes import PEERS, Words, new_run_folder, output_of, pinned
from harness.report import Target, figure, print_table

LEADS = {256: 2.5, 64: 20}  # By the width of the two hidden layers.
OUR_UPDATES, PEER_UPDATES = {256: 400, 64: 4000}, 100
CASES = {f"{name}-{width}": (name, width) for name in ("bc", "td3bc", "iql") for width in LEADS}


def cpu_seconds(bench: Bench, data: Path, case: str, updates: int) -> float:
    name, width = CASES[case]
    with new_run_folder() as folder:
        words: Words = [bench.tropism.native, "train", name, "--data", data, "--out", folder]
        flags = ["--preset=none", "--threads=1", "--eval-freq=0", "--held-out=0"]
        flags += [f"--device={bench.tropism.device}", f"--net-arch={width},{width}"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        output_of([*words, *flags, f"--steps={updates}"])
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def our_rate(bench: Bench, data: Path, case: str) -> float:
    """A run of one update shows what starting and saving cost."""
    updates = OUR_UPDATES[CASES[case][1]]
    longer, shortest = (cpu_seconds(bench, data, case, n) for n in (updates + 1, 1))
    return updates / (longer - shortest)


def offline(bench: Bench) -> None:
    rates: dict[str, dict[str, list[float]]] = {c: {"tropism": [], "d3rlpy": []} for c in CASES}
    with tempfile.TemporaryDirectory() as folder, pinned(1):
        data = Path(folder, "steps.safetensors")
        collect = ["collect", "random", "Quadrotor-v0", "--steps=20000", f"--out={data}"]
        output_of([bench.tropism.native, *collect])
        for _ in range(bench.rounds):
            for case in CASES:
                rates[case]["tropism"].append(our_rate(bench, data, case))
            if not bench.d3rlpy:
                continue
            script = PEERS / "d3rlpy_runs.py"
            peer = json.loads(
                output_of([bench.d3rlpy, script, data, *CASES, f"--updates={PEER_UPDATES}"])
            )
            bench.report.versions["d3rlpy"] = peer["version"]
            for case in CASES:
                rates[case]["d3rlpy"].append(peer[case]["updates_per_second"])

    rows = []
    for case, (_, width) in CASES.items():
        ours = statistics.median(rates[case]["tropism"])
        theirs = statistics.median(rates[case]["d3rlpy"]) if bench.d3rlpy else None
        lead = theirs and ours / theirs
        bench.report.targets.append(Target(f"{case}: times d3rlpy", lead, LEADS[width]))
        rows.append([case, figure(ours), figure(theirs), figure(lead)])
    bench.report.parts["offline"] = rates
    title = "Updates a CPU second, with batches of 256"
    print_table(title, ["case", "tropism", "d3rlpy", "times"], rows)
