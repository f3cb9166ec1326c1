"""What every part of the benchmark works with."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.cases import RLTOOLS, Case
from harness.contenders import Worker
from harness.processes import Tropism, pinned
from harness.report import Report


@dataclass
class Bench:
    tropism: Tropism
    peak_program: Path
    cases: list[Case]
    peers: list[str]
    peer_programs: Path | None
    d3rlpy: Path | None  # A Python that has it.
    rounds: int
    seconds: float  # Of one contender's turn in a round.
    goals: list[str]
    seeds: int
    peer_seconds: dict[str, float]  # For goals whose peer was timed earlier.
    out: Path
    report: Report = field(default_factory=Report)
    workers: dict[str, Worker] = field(default_factory=dict)

    def worker(self, name: str) -> Worker:
        if name not in self.workers:
            with pinned(1):
                self.workers[name] = Worker(name)
            self.report.versions[name] = self.workers[name].version
        return self.workers[name]

    def rltools_program(self, name: str) -> Path | None:
        if RLTOOLS in self.peers and self.peer_programs and (self.peer_programs / name).exists():
            return self.peer_programs / name
        return None

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()
