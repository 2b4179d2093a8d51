"""Races with code folding, the GDB index and compressed debug data, each alone and then together."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jobs import Job, progress
from linkers import Linker
from race import MODES, race_job
from report import Table
from timing import links_correctly, require_correct_link


@dataclass(frozen=True)
class Section:
    size: int
    flags: str


Sections = dict[str, Section]


def read_sections(path: Path) -> Sections:
    listing = subprocess.run(["readelf", "-SW", path], capture_output=True, text=True).stdout
    rows = re.findall(r"\] (\S+) +\S+ +\w+ \w+ (\w+) \w+ +([A-Za-z]*) ", listing)
    return {name: Section(int(size, 16), flags) for name, size, flags in rows}


def code_size(sections: Sections) -> int:
    return sum(section.size for section in sections.values() if "X" in section.flags)


class InflatingJob(Job):
    """A job's check may read the output's debug data with a tool that knows no zstd."""

    def accepts(self, output: Path) -> bool:
        if not any("C" in section.flags for section in read_sections(output).values()):
            return super().accepts(output)
        inflated = output.with_name("inflated")
        copy = subprocess.run(["objcopy", "--decompress-debug-sections", output, inflated])
        return copy.returncode == 0 and super().accepts(inflated)


@dataclass(frozen=True)
class Feature:
    flag: str
    needs_debug_data: bool
    # Some linkers accept an option and ignore it. This is given the output without the option, and with it.
    took_effect: Callable[[Sections, Sections], bool]


FEATURES = {
    "icf": Feature("--icf=all", False, lambda plain, output: code_size(output) < code_size(plain)),
    "gdb-index": Feature("--gdb-index", True, lambda _, output: ".gdb_index" in output),
    "zstd": Feature(
        "--compress-debug-sections=zstd", True, lambda _, output: "C" in output[".debug_info"].flags
    ),
}


def effective_features(linker: Linker, job: Job, output: Path, names: list[str]) -> set[str]:
    if not links_correctly(job, linker, output):
        return set()
    plain = read_sections(output)
    found = set()
    for name in names:
        feature = FEATURES[name]
        works = links_correctly(job, linker.with_flags((feature.flag,)), output)
        if works and feature.took_effect(plain, read_sections(output)):
            found.add(name)
        else:
            progress(f"{job.name}: {feature.flag} does nothing in {linker.name}")
    return found


def race_features(linkers: list[Linker], jobs: list[Job], scratch: Path, runs: int) -> list[Table]:
    output = scratch / "probe"
    rows: dict[str, dict[str, dict[str, float]]] = {"wall": {}, "size": {}}
    for job in (InflatingJob(job.folder) for job in jobs):
        require_correct_link(job, linkers[0], output)
        has_debug_data = ".debug_info" in read_sections(output)
        names = [name for name, feature in FEATURES.items() if has_debug_data or not feature.needs_debug_data]
        effective = {linker.name: effective_features(linker, job, output, names) for linker in linkers}
        # With nothing to fold, no linker can show that it folds.
        names = [name for name in names if name in effective[linkers[0].name]]
        contests = {name: [name] for name in names} | ({"together": names} if len(names) > 1 else {})
        for label, together in contests.items():
            flags = tuple(FEATURES[name].flag for name in together)
            entrants = [one.with_flags(flags) for one in linkers if effective[one.name].issuperset(together)]
            medians = race_job(entrants, job, scratch, runs, MODES["wall"])
            for measure, table in rows.items():
                table[f"{job.name}, {label}"] = {
                    linker: value for (kind, linker), value in medians.items() if kind == measure
                }
    return [
        Table("features", "Wall time with optional features", "ms", runs, linkers, rows["wall"]),
        Table("features-size", "Output size with optional features", "KiB", 1, linkers, rows["size"]),
    ]
