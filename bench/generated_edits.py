"""Whether a relink's cost follows the edit: one object changes, in programs of two sizes."""

import os
import shutil
import subprocess
import time
from dataclasses import replace
from statistics import median

from edit_loop import HEADINGS, EditLoop, Step, remove_with_state
from jobs import BenchError, Job, progress
from objects import make_object
from report import figure, markdown_table, method
from scaling import GROWTH, Shape, functions_of, generate

FILES, FUNCTIONS_PER_FILE = 500, 100
NOP, COUNT_AGAIN = b"\x90", bytes.fromhex("ffc7")  # inc %edi
# Inputs that are as new as the state may be read again, which those of a real edit seldom are.
SETTLING_SECONDS = 2


def edit(job: Job, shape: Shape, number: int) -> int:
    """Grows the first function of the middle file, so the others move. Returns the new exit status."""
    file, miscounts = shape.files // 2, number % 2
    first, *rest = functions_of(file, shape)
    grown = replace(first, code=NOP * 16 * (number + 1) + COUNT_AGAIN * miscounts + first.code)
    (job.folder / f"{file}.o").write_bytes(make_object({".text": [grown, *rest]}))
    return miscounts


def stat_ms(job: Job) -> float:
    """One stat per input. Timing as many calls of fstat takes the interpreter's own work out."""
    names = [path.name for path in job.folder.glob("*.o")]
    folder = os.open(job.folder, os.O_RDONLY)
    start = time.perf_counter()
    for name in names:
        os.stat(name, dir_fd=folder)
    middle = time.perf_counter()
    for _ in names:
        os.fstat(folder)
    end = time.perf_counter()
    os.close(folder)
    return max(0, (middle - start) - (end - middle)) * 1000


def measure(loop: EditLoop, shape: Shape, runs: int) -> tuple[Step, float]:
    """Returns the edit's times, and the time of one stat per input."""
    name = f"{shape.files:,} files"
    progress(f"Generating {name}")
    job, output = generate(loop.scratch / f"{shape.files}-files", shape), loop.scratch / "relinked"
    time.sleep(SETTLING_SECONDS)
    remove_with_state(output)
    loop.link(f"first link of {name}", job, output)
    stats = []
    for number in range(runs):
        status = edit(job, shape, number + 1)
        loop.link(name, job, output)
        if subprocess.run([output]).returncode != status:
            raise BenchError(f"the relinked program of {name} is wrong")
        stats.append(stat_ms(job))
    shutil.rmtree(job.folder)
    return loop.steps[name], median(stats)


def report(loop: EditLoop, runs: int, scale: float) -> str:
    files = max(1, round(FILES * scale))
    rows, times = [], []
    for count in (files, files * GROWTH):
        step, stats = measure(loop, Shape(count, FUNCTIONS_PER_FILE), runs)
        rows.append([f"{count:,} files of {FUNCTIONS_PER_FILE} functions", *step.cells(), figure(stats)])
        times.append((median(step.relinks), median(step.relinks) - stats))
    whole, without_stats = (large / small for small, large in zip(*times, strict=True))
    summary = (
        f"In the larger program the relink takes {whole:.2f} times as long, or **{without_stats:.2f}** "
        f"apart from one stat per input. {method(runs)}"
    )
    headings = ["Program", *HEADINGS, "One stat per input (ms)"]
    return markdown_table(f"One edit in {GROWTH} times the program", summary, headings, rows)
