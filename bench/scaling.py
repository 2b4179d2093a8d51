"""Whether time and memory grow in step with the input, on generated jobs of two sizes."""

import shutil
import struct
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from jobs import Job, progress
from linkers import Linker
from objects import Function, make_archive, make_object
from report import figure, markdown_table, method
from timing import peak_mib, require_correct_link, run_commands

GROWTH = 10

START = bytes.fromhex("31ff e900000000")  # xor %edi, %edi; jmp
STEP = bytes.fromhex("ffc7 e900000000")  # inc %edi; jmp
COMPARE = bytes.fromhex("81ff")  # cmp $COUNT, %edi
EXIT_IF_EQUAL = bytes.fromhex("400f95c7 b83c000000 0f05")  # setne %dil; mov $SYS_exit, %eax; syscall


@dataclass(frozen=True)
class Shape:
    files: int
    functions_per_file: int
    section_each: bool = False
    archived: bool = False


def shapes(scale: float) -> dict[str, tuple[int, Shape]]:
    """For each thing that grows: how many of it there are, and the job."""
    symbols, sections, files, archives = (max(1, round(count * scale)) for count in (5000, 1000, 1000, 500))
    return {
        "symbols": (20 * symbols, Shape(20, symbols)),
        "sections": (40 * sections, Shape(40, sections, section_each=True)),
        "files": (files, Shape(files, 10)),
        "archives": (archives, Shape(archives, 10, archived=True)),
    }


def functions_of(file: int, shape: Shape) -> list[Function]:
    first = file * shape.functions_per_file
    return [
        Function(f"step_{n}", STEP, f"step_{n + 1}") for n in range(first, first + shape.functions_per_file)
    ]


def generate(folder: Path, shape: Shape) -> Job:
    """The program jumps through every function once, counting, and succeeds only if the count is right."""
    folder.mkdir()
    count = shape.files * shape.functions_per_file
    finish = Function(f"step_{count}", COMPARE + struct.pack("<I", count) + EXIT_IF_EQUAL)
    (folder / "start.o").write_bytes(make_object({".text": [Function("_start", START, "step_0"), finish]}))
    arguments = ["start.o"]
    for file in range(shape.files):
        steps = functions_of(file, shape)
        contents = make_object(
            {f".text.{step.name}": [step] for step in steps} if shape.section_each else {".text": steps}
        )
        if shape.archived:
            contents = make_archive(contents, [step.name for step in steps])
        arguments.append(f"{file}.a" if shape.archived else f"{file}.o")
        (folder / arguments[-1]).write_bytes(contents)
    job = Job(folder)
    job.write_check('exec "$1"')
    job.write_arguments(["--gc-sections", *arguments])
    return job


def report(veld: Linker, scratch: Path, runs: int, scale: float) -> str:
    linker, output = veld.with_flags(veld.no_fork), scratch / "output"
    rows = []
    for name, (count, small_shape) in shapes(scale).items():
        large_count, large_shape = shapes(scale * GROWTH)[name]
        times, peaks = [], []
        for size, shape in ((count, small_shape), (large_count, large_shape)):
            progress(f"{size:,} {name}")
            job = generate(scratch / f"{size}-{name}", shape)
            require_correct_link(job, linker, output)
            times.append(
                median(run_commands(job, [linker.link_command(output)]).wall_ms for _ in range(runs))
            )
            peaks.append(peak_mib(job, linker, output))
            shutil.rmtree(job.folder)
        row = [f"{count:,} to {large_count:,} {name}"]
        for small, large in (times, peaks):
            row += [f"{figure(small)} to {figure(large)}", f"**{large / small:.1f}**"]
        rows.append(row)
    headings = ["Input", "Wall time (ms)", "Ratio", "Peak memory (MiB)", "Ratio"]
    return markdown_table(f"{GROWTH} times the input", method(runs), headings, rows)
