"""The linkers to measure, and how each spells the settings that the benchmarks vary."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from jobs import BenchError


@dataclass(frozen=True)
class Linker:
    name: str
    command: tuple[str, ...]
    one_thread: tuple[str, ...] = ()
    no_fork: tuple[str, ...] = ()

    def with_flags(self, flags: tuple[str, ...]) -> "Linker":
        return replace(self, command=self.command + flags)

    def link_command(self, output: Path) -> list[str]:
        """To be run in a job's folder."""
        return [*self.command, "@args", "-o", str(output)]

    def version(self) -> str:
        banner = subprocess.run([self.command[0], "--version"], capture_output=True, text=True).stdout
        number = re.search(r"\d+(\.\d+)+", banner)
        return number[0] if number else ""


ONE_THREAD = ("--threads=1",)
NO_FORK = ("--no-fork",)

# gold and GNU ld use one thread unless told otherwise.
PEERS = [
    Linker("wild", ("wild",), ONE_THREAD, NO_FORK),
    Linker("mold", ("mold",), ONE_THREAD, NO_FORK),
    Linker("lld", ("ld.lld",), ONE_THREAD),
    Linker("gold", ("ld.gold",)),
    Linker("GNU ld", ("ld.bfd",)),
]


def find_program(name: str) -> str | None:
    """Prefers the highest of Debian's numbered names, such as ld.lld-22."""
    numbered = [
        (int(path.name.removeprefix(f"{name}-")), str(path))
        for folder in os.get_exec_path()
        for path in Path(folder).glob(f"{name}-*")
        if path.name.removeprefix(f"{name}-").isdigit()
    ]
    found = max(numbered)[1] if numbered else shutil.which(name)
    return str(Path(found).absolute()) if found else None


def find_veld(path: Path) -> Linker:
    if not os.access(path, os.X_OK):
        raise BenchError(f"{path} is missing; run scripts/quickstart, or give --veld")
    return Linker("veld", (str(path.absolute()),), ONE_THREAD, NO_FORK)


def find_peers(wanted: str | None) -> list[Linker]:
    found = {
        peer.name: replace(peer, command=(path,)) for peer in PEERS if (path := find_program(peer.command[0]))
    }
    names = wanted.split(",") if wanted else list(found)
    if not names or not set(names) <= set(found):
        raise BenchError(f"the peers on PATH are: {', '.join(found) or 'none'}")
    return [found[name] for name in names]
