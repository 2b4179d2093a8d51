"""After each edit, veld relinks and each peer links in full. This keeps their times and makes the table."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from jobs import BenchError, Job, progress
from linkers import Linker
from report import figure, markdown_table, method
from timing import run_commands

FIRST_LINK, NO_CHANGE = "first link", "nothing changed"
NOTE = re.compile(r"incremental: (reused|patched|full link)(?:.*; (\d+) bytes written)?.*")
# A peer this many times slower than the fastest cannot set a ratio, and would take most of the run.
HOPELESS = 3


@dataclass
class Step:
    relinks: list[float] = field(default_factory=list)
    full_links: dict[str, list[float]] = field(default_factory=dict)
    outcomes: set[str] = field(default_factory=set)
    bytes_written: int | None = None

    def fastest_peer(self) -> tuple[float, str]:
        return min((median(times), name) for name, times in self.full_links.items())

    def ratio(self) -> float:
        return median(self.relinks) / self.fastest_peer()[0]

    def cells(self) -> list[str]:
        time, peer = self.fastest_peer()
        written = "-" if self.bytes_written is None else f"{self.bytes_written:,}"
        outcomes = ", ".join(sorted(self.outcomes))
        return [
            outcomes,
            written,
            figure(median(self.relinks)),
            f"{figure(time)} ({peer})",
            f"**{self.ratio():.3f}**",
        ]


HEADINGS = ["veld did", "Bytes written", "veld (ms)", "Fastest peer (ms)", "Ratio"]


def remove_with_state(output: Path) -> None:
    for path in (output, *output.parent.glob(f"{output.name}.veld*")):
        path.unlink(missing_ok=True)


@dataclass
class EditLoop:
    veld: Linker
    peers: list[Linker]
    scratch: Path
    steps: dict[str, Step] = field(default_factory=dict)
    state_share: float = 0

    def peer_output(self, peer: Linker) -> Path:
        return self.scratch / f"output of {peer.name}"

    def remove_peer_outputs(self) -> None:
        for peer in self.peers:
            self.peer_output(peer).unlink(missing_ok=True)

    def time(self, job: Job, linker: Linker, output: Path) -> tuple[float, str]:
        """Returns the wall time, and what the linker printed."""
        log = self.scratch / "log"
        log.write_text("")
        os.sync()
        try:
            timing = run_commands(job, [linker.link_command(output)], log=log)
        except BenchError as error:
            raise BenchError(f"{error}\n{log.read_text(errors='replace')[:2000]}") from error
        return timing.wall_ms, log.read_text(errors="replace")

    def link(self, name: str, job: Job, output: Path) -> None:
        step = self.steps.setdefault(name, Step())
        times = {peer: self.time(job, peer, self.peer_output(peer))[0] for peer in self.peers}
        if len(self.steps) == 1:
            self.peers = [peer for peer in self.peers if times[peer] <= HOPELESS * min(times.values())]
        for peer in self.peers:
            step.full_links.setdefault(peer.name, []).append(times[peer])
        time, printed = self.time(
            job, self.veld.with_flags(("--incremental", "--incremental-explain")), output
        )
        note = NOTE.search(printed)
        if not note:
            raise BenchError(f"veld did not say what it did at '{name}':\n{printed}")
        progress(f"{name}: {figure(time)} ms; {note[0]}")
        step.relinks.append(time)
        step.outcomes.add(note[1])
        step.bytes_written = int(note[2]) if note[2] else None
        self.state_share = output.with_name(f"{output.name}.veld").stat().st_size / output.stat().st_size

    def table(self, title: str, runs: int) -> str:
        ratios = {name: step.ratio() for name, step in self.steps.items()}
        first, unchanged, edits = ratios.pop(FIRST_LINK), ratios.pop(NO_CHANGE), list(ratios.values())
        summary = (
            f"As a ratio to the fastest peer's full link: first link {first:.2f}, nothing changed "
            f"{unchanged:.3f}, median edit {median(edits):.3f}, worst edit {max(edits):.3f}. "
            f"The state is {self.state_share:.2f} times the size of the output. {method(runs)}"
        )
        rows = [[name, *step.cells()] for name, step in self.steps.items()]
        return markdown_table(title, summary, ["Edit", *HEADINGS], rows)
