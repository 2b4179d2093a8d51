"""Running one link, or many at once, against the clock."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from jobs import BenchError, Job, progress
from linkers import Linker

PR_SET_CHILD_SUBREAPER = 36

# These would change what a linker does.
HIDDEN_VARIABLES = ("MAKEFLAGS", "CARGO_MAKEFLAGS", "VELD_", "MOLD_", "WILD_")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(HIDDEN_VARIABLES)}


@dataclass(frozen=True)
class Timing:
    wall_ms: float
    cpu_ms: float


def adopt_orphans() -> None:
    """Linkers that fork leave a child behind. Waiting for it keeps its work out of the next link's time."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def wait_for_orphans() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def run_commands(
    job: Job, commands: list[list[str]], at_once: int = 1, log: Path = Path(os.devnull)
) -> Timing:
    """Times the commands from the first one's start to the last one's return."""
    to_log = [
        (os.POSIX_SPAWN_OPEN, 1, log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    waiting = commands[::-1]
    running: dict[int, list[str]] = {}
    cpu = 0.0
    with contextlib.chdir(job.folder):
        start = time.perf_counter()
        while waiting or running:
            if waiting and len(running) < at_once:
                command = waiting.pop()
                running[os.posix_spawn(command[0], command, ENVIRONMENT, file_actions=to_log)] = command
                continue
            process, status, usage = os.wait4(-1, 0)
            cpu += usage.ru_utime + usage.ru_stime
            finished = running.pop(process, None)
            if finished and status:
                raise BenchError(f"failed in {job.folder}: {' '.join(finished)}")
        wall = time.perf_counter() - start
    wait_for_orphans()
    return Timing(wall * 1000, cpu * 1000)


def peak_mib(job: Job, linker: Linker, output: Path) -> float:
    """A child of this process would count the interpreter's memory as its own, so GNU time starts it."""
    gnu_time = shutil.which("time")
    if not gnu_time:
        raise BenchError("measuring memory needs GNU time: apt-get install time")
    report = output.with_name("peak-memory")
    run_commands(job, [[gnu_time, "-f", "%M", "-o", str(report), *linker.link_command(output)]])
    return int(report.read_text()) / 1024


def links_correctly(job: Job, linker: Linker, output: Path) -> bool:
    """Links once and runs the result, which also brings the inputs into memory. Says what went wrong."""
    output.unlink(missing_ok=True)
    link = subprocess.run(
        linker.link_command(output),
        cwd=job.folder,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        errors="replace",
    )
    wait_for_orphans()
    if link.returncode:
        first_line = link.stderr.partition("\n")[0]
        progress(f"{job.name}: {linker.name} failed with status {link.returncode}: {first_line}")
        return False
    if not job.accepts(output):
        progress(f"{job.name}: the output of {linker.name} does not work")
        return False
    return True


def require_correct_link(job: Job, linker: Linker, output: Path) -> None:
    if not links_correctly(job, linker, output):
        raise BenchError(f"{linker.name} cannot link {job.name}")
