"""Trains tropism-pgtune's warm start, and measures the table in docs/pgtune.md.

    bench/pgtune.py warm-start     rewrites apps/pgtune/bundled/warm-start.csv (5 minutes)
    bench/pgtune.py table          prints the table (an hour), and exits with 1 after a miss

Each step is a run in --out. A finished one is not made again, and a stopped one goes on.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
WARM_START = ROOT / "apps/pgtune/bundled/warm-start.csv"

# None shares a table or a query with a bundled mix. Each is: schema, clients, scripts.
TRAINING_MIXES = {
    "browsing": ("forum", 1, {"read_thread": 10, "trending": 3, "board_members": 3}),
    "dashboard": ("sensors", 1, {"latest": 6, "hourly": 3, "site_report": 3, "silent": 2}),
    "posting": ("forum", 4, {"read_thread": 5, "reply": 2, "upvote": 3}),
    "ingesting": ("sensors", 4, {"ingest": 8, "latest": 2}),
    "reports": ("forum", 1, {"board_members": 4, "search": 2, "duplicates": 1}),
    "batch": ("sensors", 1, {"site_report": 5, "alarms": 3, "rollup": 1}),
    "moderation": ("forum", 1, {"board_members": 4, "trending": 3, "upvote": 3, "export": 1}),
    "anomalies": ("sensors", 1, {"silent": 4, "hourly": 4, "alarms": 2, "jumps": 1}),
}
TRAINING_TRIALS = 24
ROWS = [("analytic", 1), ("pgbench", 1), ("analytic", 2), ("analytic", 3)]
WHOLE_RUN = ("analytic", 2)  # This row's agent also confirms its own gain, as by default.
TRIALS, FEW_TRIALS, SECONDS, ROUNDS = 60, 15, 5, 5
LEAST_GAIN = 1.3
CONTENDERS = ["rule-of-thumb", f"random-{TRIALS}", f"agent-{FEW_TRIALS}", f"agent-{TRIALS}"]


def run(options, name, *words, compare=()):
    """The folder of a finished run."""
    folder = options.out / name
    if not (folder / "result.json").exists():
        is_begun = (folder / "pgtune.yaml").exists()
        words = ("--resume", folder) if is_begun else (*words, "--out", folder)
        words += ("--compare", *compare) if compare else ()
        print(name, file=sys.stderr)
        subprocess.run([options.program, *map(str, words)], check=True, stdout=sys.stderr)
    return folder


def read_trials(folder):
    """The line that names the format, and the rows."""
    first, *rest = (folder / "trials.csv").read_text().splitlines()
    return first, list(csv.DictReader(rest))


def train(options):
    rows = []
    for seed, (name, (schema, clients, weights)) in enumerate(TRAINING_MIXES.items(), 100):
        files = ROOT / "bench/pgtune-mixes" / schema
        folder = run(
            options,
            f"training-{name}",
            *("--workload", *(f"{files / script}.sql@{w}" for script, w in weights.items())),
            *("--setup", files / "setup.sql", "--clients", clients, "--seed", seed),
            *("--method", "random", "--warm-start", "none"),
            *("--trials", TRAINING_TRIALS, "--seconds", 1, "--rounds", 0),
        )
        first, trials = read_trials(folder)
        rows += trials
    numbers = ["throughput", "latency_p95_ms", *(name for name in rows[0] if "/" in name)]
    lines = [first, ",".join(["kind", *numbers])]
    for row in rows:
        lines.append(",".join([row["kind"], *(shorten(name, row[name]) for name in numbers)]))
    WARM_START.write_text("\n".join(lines) + "\n")


def shorten(column, cell):
    if not cell:
        return cell
    return f"{float(cell):.2f}" if column.startswith("action/") else f"{float(cell):.4g}"


def rule_of_thumb(folder):
    """The usual advice for a dedicated server on solid-state disks, with 100 connections."""
    kept = yaml.safe_load((folder / "pgtune.yaml").read_text())
    amount, unit = kept["memory"][:-2], kept["memory"][-2:]
    megabytes = int(amount) * {"MB": 1, "GB": 2**10, "TB": 2**20}[unit]
    return {
        "shared_buffers": f"{megabytes // 4}MB",
        "effective_cache_size": f"{megabytes * 3 // 4}MB",
        "work_mem": f"{max(megabytes * 3 // 4 // 300, 4)}MB",
        "wal_buffers": "16MB",
        "max_wal_size": "4GB",
        "random_page_cost": 1.1,
        "effective_io_concurrency": 200,
        "max_parallel_workers_per_gather": int(kept["cores"]) // 2,
    }


def best_of(folder, count):
    trials = [row for row in read_trials(folder)[1] if row["trial"]][:count]
    best = max(trials, key=lambda row: float(row["throughput"] or 0))
    knobs = (name.removeprefix("action/") for name in best if name.startswith("action/"))
    return {name: best[name] for name in knobs}


def result_of(folder):
    return json.loads((folder / "result.json").read_text())


def measure(options, mix, seed):
    """Each contender's one best setting meets the others, and the baseline, on a new server."""
    common = ("--workload", mix, "--seed", seed, "--seconds", SECONDS)
    search = (*common, "--trials", TRIALS, "--warm-start", WARM_START)
    rounds = () if (mix, seed) == WHOLE_RUN else ("--rounds", 0)
    agent = run(options, f"{mix}-{seed}-agent", *search, *rounds)
    random = run(options, f"{mix}-{seed}-random", *search, "--rounds", 0, "--method", "random")
    settings = [
        rule_of_thumb(agent),
        best_of(random, TRIALS),
        best_of(agent, FEW_TRIALS),
        best_of(agent, TRIALS),
    ]
    files = [options.out / f"{mix}-{seed}-{name}.conf" for name in CONTENDERS]
    for file, setting in zip(files, settings, strict=True):
        file.write_text("".join(f"{name} = '{value}'\n" for name, value in setting.items()))
    name = f"{mix}-{seed}-compared"
    compared = run(options, name, *common, "--trials", 0, "--rounds", ROUNDS, compare=files)
    return result_of(compared)["candidates"], result_of(agent)


def cell(candidate):
    if candidate["gain"] is None:
        return "failed"
    return "{gain:.2f} ({gain_low:.2f} to {gain_high:.2f})".format(**candidate)


def table(options):
    """Returns the targets that are missed."""
    print("| mix | seed |", " | ".join(CONTENDERS), "| predictor's error | the mean's |")
    analytic, targets = [], {}
    for mix, seed in ROWS[: options.rows]:
        candidates, agent = measure(options, mix, seed)
        errors = agent["predictor_error"], agent["predictor_error_of_mean"]
        cells = [mix, str(seed), *map(cell, candidates), *(f"{error:.1f}" for error in errors)]
        print("|", " | ".join(cells), "|", flush=True)
        if (mix, seed) == WHOLE_RUN:
            print("its agent's own confirmation:", cell(agent))
            targets["a confirmed gain"] = agent["has_gain"] and agent["gain"] >= LEAST_GAIN
        if mix == "analytic":
            analytic.append([*(candidate["gain"] or 0 for candidate in candidates), *errors])
    _, random, early, final, error, of_mean = map(statistics.median, zip(*analytic, strict=True))
    targets |= {
        f"a gain of {LEAST_GAIN}": final >= LEAST_GAIN,
        f"random search's gain within {FEW_TRIALS} trials": early >= random,
        "a predictor that beats the mean": error < of_mean,
    }
    return [name for name, is_met in targets.items() if not is_met]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=["warm-start", "table"])
    parser.add_argument("--out", type=Path, default=ROOT / "runs/pgtune-bench")
    parser.add_argument("--program", type=Path, default=ROOT / "build/tropism-pgtune")
    parser.add_argument("--rows", type=int, default=len(ROWS), help="only the first so many")
    options = parser.parse_args()
    if "warm-start" in options.parts:
        train(options)
    if "table" in options.parts and (missed := table(options)):
        sys.exit("missed on the analytic mix: " + "; ".join(missed))


if __name__ == "__main__":
    main()
