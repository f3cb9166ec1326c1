"""Steps a second. A core's speed drifts, so whatever is compared takes short turns."""

import os
import statistics
import sys
from collections.abc import Callable
from functools import partial

from harness.bench import Bench
from harness.cases import CASES, RLTOOLS, SB3, SBX, Case
from harness.chart import draw_shares
from harness.contenders import program_turn, tropism_turn
from harness.processes import pinned
from harness.report import Target, figure, print_table

LEAST_SHARE_OF_GYMNASIUM = 0.8

Turns = dict[str, Callable[[], list[float]]]
Rates = dict[str, dict[str, float]]  # For each contender: median, best and number of windows.


def alternate(bench: Bench, title: str, turns: Turns, cores: int = 1) -> Rates:
    windows: dict[str, list[float]] = {name: [] for name in turns}
    with pinned(cores):
        for _ in range(bench.rounds):
            for name, turn in turns.items():
                windows[name] += turn()
    bests = (f"{name} {figure(max(w))}" for name, w in windows.items() if name != "peak")
    print(f"{title}: {', '.join(bests)}", file=sys.stderr)
    return {
        name: {"median": statistics.median(w), "best": max(w), "windows": len(w)}
        for name, w in windows.items()
    }


def cell(rates: Rates, name: str) -> str:
    if name not in rates:
        return ""
    return f"{figure(rates[name]['median'])} / {figure(rates[name]['best'])}"


def ratio(rates: Rates, name: str, other: str) -> float | None:
    return rates[name]["best"] / rates[other]["best"] if other in rates else None


def ratios(rates: Rates, name: str, other: str) -> str:
    if other not in rates:
        return ""
    return " / ".join(figure(rates[name][of] / rates[other][of]) for of in ("median", "best"))


def one_core_turns(bench: Bench, case: Case) -> Turns:
    turns: Turns = {
        "peak": partial(program_turn, [bench.peak_program, bench.tropism.device]),
        "tropism": partial(tropism_turn, bench.tropism, case, bench.seconds),
    }
    if program := bench.rltools_program(case.name):
        turns[RLTOOLS] = partial(program_turn, [program, str(bench.seconds)])
    for peer in (SB3, SBX):
        if peer in bench.peers:
            turns[peer] = partial(bench.worker(peer).turn, case, bench.seconds)
    if case.task.is_mujoco:
        turns["MuJoCo"] = partial(bench.worker("MuJoCo").turn, case, bench.seconds / 3)
    return turns


def one_core_targets(case: Case, rates: Rates, share: float) -> list[Target]:
    shares = {"% of the limit": case.share, "% of the limit, an untuned loop's": case.floor}
    return [
        Target(f"{case.name}: {name}", 100 * share, 100 * least)
        for name, least in shares.items()
        if least
    ] + [
        Target(f"{case.name}: times {peer}", ratio(rates, "tropism", peer), least)
        for peer, least in case.lead.items()
    ]


def one_core(bench: Bench) -> None:
    measured = {c.name: alternate(bench, c.name, one_core_turns(bench, c)) for c in bench.cases}
    peak = max(rates["peak"]["best"] for rates in measured.values())
    peers = [peer for peer in bench.peers if any(peer in rates for rates in measured.values())]
    rows, results, shares = [], {}, {}
    for case in bench.cases:
        rates = measured[case.name]
        limit = case.limit(peak, rates["MuJoCo"]["best"] if case.task.is_mujoco else 0)
        best = {name: rates[name]["best"] for name in ("tropism", *peers) if name in rates}
        share = best["tropism"] / limit
        shares[case.name] = {name: (rate / limit, rate) for name, rate in best.items()}
        results[case.name] = {"flops": case.flops, "limit": limit, "share": share, "rates": rates}
        bench.report.targets += one_core_targets(case, rates, share)
        rows.append(
            [case.name, figure(case.flops / 1e6), figure(limit), cell(rates, "tropism")]
            + [f"{share:.0%}"]
            + [cell(rates, peer) for peer in peers]
            + [ratios(rates, "tropism", peer) for peer in peers]
        )
    header = ["case", "MFLOP a step", "limit", "tropism", "of the limit", *peers]
    title = f"Steps a second on one core, median / best window. Peak: {peak / 1e9:.1f} GFLOP/s"
    print_table(title, header + [f"times {peer}" for peer in peers], rows)
    bench.report.parts["one-core"] = {"peak_flops": peak, "cases": results}
    (bench.out / "speed.svg").write_text(draw_shares(shares))


def threads(bench: Bench) -> None:
    if len(os.sched_getaffinity(0)) < 2:
        bench.report.targets.append(Target("two threads, times one: needs two cores", None))
        return
    rows, results = [], {}
    for case in bench.cases:
        turn = partial(tropism_turn, bench.tropism, case, bench.seconds)
        turns: Turns = {"one": partial(turn, 1), "two": partial(turn, 2)}
        rates = results[case.name] = alternate(bench, case.name, turns, cores=2)
        gain = ratio(rates, "two", "one")
        rows.append(
            [case.name, cell(rates, "one"), cell(rates, "two"), ratios(rates, "two", "one")]
        )
        name = f"{case.name}: two threads, times one"
        bench.report.targets.append(Target(name, gain, case.two_threads))
    header = ["case", "one thread", "two threads", "gain"]
    print_table("Steps a second on two cores, median / best window", header, rows)
    bench.report.parts["threads"] = results


def bridge(bench: Bench) -> None:
    case = CASES["ppo-cheetah"]
    turns: Turns = {
        "tropism": partial(tropism_turn, bench.tropism, case, bench.seconds),
        "Gymnasium": partial(bench.worker("Gymnasium").turn, case, bench.seconds),
    }
    rates = bench.report.parts["bridge"] = alternate(bench, case.name, turns)
    row = [case.name, cell(rates, "tropism"), cell(rates, "Gymnasium")]
    header = ["case", "tropism, learning", "Gymnasium, only stepping"]
    print_table("Steps a second through Gymnasium, median / best window", header, [row])
    share = ratio(rates, "tropism", "Gymnasium")
    name = f"{case.name}: times Gymnasium alone"
    bench.report.targets.append(Target(name, share, LEAST_SHARE_OF_GYMNASIUM))
