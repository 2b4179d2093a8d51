"""A link job is a folder with two files.

`args` holds the linker's arguments, one to a line and without -o; paths are relative to the folder.
`check` is a program that takes a linked output, and exits with 0 only if that works.
"""

import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

CHECK_SECONDS = 120


class BenchError(Exception):
    """A problem to show without a traceback."""


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    def accepts(self, output: Path) -> bool:
        try:
            check = subprocess.run(
                [self.folder / "check", output], capture_output=True, timeout=CHECK_SECONDS
            )
        except subprocess.TimeoutExpired:
            return False
        return check.returncode == 0

    def write_check(self, script: str) -> None:
        path = self.folder / "check"
        path.write_text(f'#!/bin/sh\nset -e\ncd "$(dirname "$0")"\n{script}\n')
        path.chmod(0o755)

    def write_arguments(self, arguments: Iterable[str]) -> None:
        """This marks the job as finished, so it comes last."""
        lines = (re.sub(r"""[\s'"\\]""", r"\\\g<0>", argument) + "\n" for argument in arguments)
        (self.folder / "args").write_text("".join(lines))


def unless_named(names: Iterable[str]) -> list[str]:
    """The jobs to take when none is named. Most peers and measures do not apply to one for Windows."""
    return [name for name in names if not name.startswith("mingw-")]


def find_jobs(root: Path, names: list[str]) -> list[Job]:
    found = {path.parent.name: Job(path.parent.resolve()) for path in sorted(root.glob("*/args"))}
    missing = [name for name in names if name not in found]
    if missing or not found:
        wanted = " ".join(missing)
        raise BenchError(f"{root} has no job {wanted}".rstrip() + f"; run: bench/measure jobs {wanted}")
    return [found[name] for name in names or unless_named(found)]
