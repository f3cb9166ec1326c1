"""Memory, and what ten times the work costs in time and memory."""

import statistics
from typing import Any, NamedTuple

from harness.bench import Bench
from harness.cases import CASES
from harness.processes import new_run_folder, pinned, seconds_of
from harness.report import Target, figure, print_table

MIB = 2**20
MOST_MIB, FACTOR, MOST_REPLAY_OVERHEAD = 15, 10, 1.1
# A step of Pendulum: an observation, an action and a reward as floats, and a byte for its end.
RAW_STEP_BYTES = 4 * (3 + 1 + 1) + 1


class Cost(NamedTuple):
    seconds: float
    resident_bytes: float


class Axis(NamedTuple):
    case: str
    growing: dict[str, int]
    fixed: dict[str, Any]


# With more environments or more replay come more steps, so that all of it is used.
AXES = {
    "environments": Axis("ppo-pendulum", {"n_envs": 64, "steps": 65_536}, {"n_steps": 128}),
    "replay": Axis("sac-64", {"buffer_size": 200_000, "steps": 200_000}, {"train_freq": 500}),
    "batch": Axis("sac-64", {"batch_size": 100}, {"steps": 756}),
    "steps": Axis("ppo-zoo", {"steps": 10_240}, {}),
}


def cost_of(bench: Bench, case: str, **changes: Any) -> Cost:
    """GNU time starts the run, because a child's peak counts the memory of its parent."""
    with new_run_folder() as folder, pinned(1):
        peak = folder.with_name("kibibytes")
        words = bench.tropism.train_case(CASES[case], folder, **changes)
        seconds = seconds_of(["time", "--format=%M", f"--output={peak}", *words])
        return Cost(seconds, 1024 * int(peak.read_text()))


def memory(bench: Bench) -> None:
    mib = cost_of(bench, "sac-64", steps=10_000).resident_bytes / MIB
    print_table(
        "Peak resident memory over 10,000 steps", ["case", "MiB"], [["sac-64", figure(mib)]]
    )
    bench.report.parts["memory"] = {"sac-64": {"resident_mib": mib}}
    bench.report.targets.append(Target("sac-64: MiB resident", mib, most=MOST_MIB))


def median_costs(bench: Bench, axis: Axis) -> list[Cost]:
    """At the small size and at the large one."""
    sizes = [{name: n * factor for name, n in axis.growing.items()} for factor in (1, FACTOR)]
    rounds = [
        [cost_of(bench, axis.case, **axis.fixed, **size) for size in sizes]
        for _ in range(bench.rounds)
    ]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*rounds, strict=True)
    ]


def growth(bench: Bench) -> None:
    costs = {name: median_costs(bench, axis) for name, axis in AXES.items()}
    rows = []
    for name, (small, large) in costs.items():
        time, space = (after / before for before, after in zip(small, large, strict=True))
        seconds = f"{figure(small.seconds)} to {figure(large.seconds)}"
        mib = f"{figure(small.resident_bytes / MIB)} to {figure(large.resident_bytes / MIB)}"
        rows.append([name, AXES[name].case, seconds, figure(time), mib, figure(space)])
        bench.report.targets += [
            Target(f"ten times the {name}: times the time", time, most=FACTOR),
            Target(f"ten times the {name}: times the memory", space, most=FACTOR),
        ]
    header = ["ten times the", "case", "seconds", "times", "MiB", "times"]
    print_table("Growth of the whole process, median of the rounds", header, rows)

    small, large = costs["replay"]
    added_steps = (FACTOR - 1) * AXES["replay"].growing["buffer_size"]
    step_bytes = (large.resident_bytes - small.resident_bytes) / added_steps
    print(f"\nA step in the replay takes {step_bytes:.1f} bytes; its raw data is {RAW_STEP_BYTES}.")
    bench.report.targets.append(
        Target("replay: times its raw data", step_bytes / RAW_STEP_BYTES, most=MOST_REPLAY_OVERHEAD)
    )
    axes = {name: [cost._asdict() for cost in pair] for name, pair in costs.items()}
    bench.report.parts["growth"] = {"axes": axes, "replay_step_bytes": step_bytes}
