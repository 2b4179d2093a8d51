"""Races. The linkers take turns, so that a change in the machine's load reaches all of them alike."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from jobs import BenchError, Job, progress
from linkers import Linker
from report import Table
from timing import links_correctly, peak_mib, run_commands

TITLES = {
    "wall": ("Wall time", "ms"),
    "cpu": ("CPU time", "ms"),
    "memory": ("Peak memory", "MiB"),
    "size": ("Output size", "KiB"),
}


@dataclass(frozen=True)
class Mode:
    name: str
    condition: str
    measures: tuple[str, ...] = ("wall",)

    def set_up(self, linker: Linker) -> Linker:
        return linker.with_flags(
            {"no-fork": linker.no_fork, "one-thread": linker.one_thread}.get(self.name, ())
        )


MODES = {
    mode.name: mode
    for mode in [
        Mode("wall", "over the old output"),
        Mode("fresh", "with no old output"),
        Mode("no-fork", "without forking", ("cpu", "memory")),
        Mode("one-thread", "on one thread"),
        Mode("size", "with default options", ("size",)),
    ]
}


def take_turns(job: Job, entrants: list[Linker], runs: int) -> Iterator[Linker]:
    """Each round starts with another linker, so that none always follows the same one."""
    for run in range(runs if entrants else 0):
        progress(f"{job.name}: round {run + 1} of {runs}")
        first = run % len(entrants)
        for linker in entrants[first:] + entrants[:first]:
            os.sync()
            yield linker


def race_job(
    linkers: list[Linker], job: Job, scratch: Path, runs: int, mode: Mode
) -> dict[tuple[str, str], float]:
    """Returns the medians by measure and linker. A linker whose output does not work has none."""
    outputs = {linker.name: scratch / f"output-{index}" for index, linker in enumerate(linkers)}
    entrants = [linker for linker in linkers if links_correctly(job, linker, outputs[linker.name])]
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for linker in take_turns(job, entrants, runs):
        output = outputs[linker.name]
        if mode.name == "fresh":
            output.unlink()
            os.sync()
        timing = run_commands(job, [linker.link_command(output)])
        samples["wall", linker.name].append(timing.wall_ms)
        samples["cpu", linker.name].append(timing.cpu_ms)
        samples["size", linker.name].append(output.stat().st_size / 1024)
        if "memory" in mode.measures:
            samples["memory", linker.name].append(peak_mib(job, linker, output))
    return {key: median(values) for key, values in samples.items()}


def race(linkers: list[Linker], jobs: list[Job], scratch: Path, runs: int, mode: Mode) -> list[Table]:
    runs = 1 if mode.name == "size" else runs
    entrants = [mode.set_up(linker) for linker in linkers]
    medians = {job.name: race_job(entrants, job, scratch, runs, mode) for job in jobs}
    tables = []
    for measure in mode.measures:
        title, unit = TITLES[measure]
        rows = {
            job: {linker: value for (kind, linker), value in values.items() if kind == measure}
            for job, values in medians.items()
        }
        name = measure if len(mode.measures) > 1 else mode.name
        tables.append(Table(name, f"{title} {mode.condition}", unit, runs, linkers, rows))
    return tables


def settings(peer: Linker) -> list[Linker]:
    choices = [(), peer.one_thread, peer.one_thread + peer.no_fork]
    return [peer.with_flags(flags) for flags in dict.fromkeys(choices)]


def small_links(
    linkers: list[Linker], jobs: list[Job], scratch: Path, runs: int, links: int, at_once: int
) -> Table:
    """As in a parallel test run. veld gets no flag; each peer counts at whichever setting suits it best."""
    veld, *peers = linkers
    outputs = [scratch / f"output-{index}" for index in range(links)]
    candidates = [veld, *(setting for peer in peers for setting in settings(peer))]
    rows: dict[str, dict[str, float]] = {}
    for job in jobs:
        entrants = [linker for linker in candidates if links_correctly(job, linker, outputs[0])]
        samples: dict[Linker, list[float]] = defaultdict(list)
        for linker in take_turns(job, entrants, runs):
            for output in outputs:
                output.unlink(missing_ok=True)
            commands = [linker.link_command(output) for output in outputs]
            samples[linker].append(run_commands(job, commands, at_once).wall_ms)
            if not job.accepts(outputs[-1]):
                raise BenchError(f"{job.name}: an output of {linker.name} does not work")
        row = rows[job.name] = {}
        for linker, values in samples.items():
            row[linker.name] = min(median(values), row.get(linker.name, float("inf")))
    return Table("small", f"Wall time of {links} links, {at_once} at a time", "ms", runs, linkers, rows)
