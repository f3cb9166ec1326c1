"""What a run found: tables for people, targets, and every figure for JSON."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    """As Markdown, so that it can go into the docs as it is."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    print(f"\n{title}\n")
    for row in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else platform.machine()
    return f"{name}, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}"


@dataclass(frozen=True)
class Target:
    name: str
    value: float | None  # None if what it compares with was left out.
    least: float | None = None
    most: float | None = None

    @property
    def verdict(self) -> str:
        if self.value is None:
            return "not measured"
        is_enough = self.least is None or self.value >= self.least
        return "met" if is_enough and (self.most is None or self.value <= self.most) else "MISSED"


@dataclass
class Report:
    machine: str = field(default_factory=describe_machine)
    versions: dict[str, str] = field(default_factory=dict)
    parts: dict[str, Any] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)

    def print_targets(self) -> None:
        rows = [
            [t.name, figure(t.value), figure(t.least), figure(t.most), t.verdict]
            for t in self.targets
        ]
        print_table("Targets", ["target", "measured", "at least", "at most", "verdict"], rows)

    def save(self, path: Path) -> None:
        targets = [asdict(target) | {"verdict": target.verdict} for target in self.targets]
        content = {"version": 1, **asdict(self), "targets": targets}
        path.write_text(json.dumps(content, indent=1) + "\n")
