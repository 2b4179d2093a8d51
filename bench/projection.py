"""How far more cores would help, worked out from the trace of a link on one thread.

Time outside every parallel job is serial. A job on N cores takes its work divided by N, or its longest
task if that is more. Memory bandwidth and the kernel's locks are left out, so this is a best case.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from jobs import Job, progress
from linkers import Linker
from report import figure, markdown_table, method
from timing import require_correct_link, run_commands

CORES = 16
PHASE_TRACK = 0


@dataclass(frozen=True)
class Span:
    """Times are in milliseconds."""

    name: str
    start: float
    length: float
    longest_task: float


@dataclass(frozen=True)
class Trace:
    phases: list[Span]
    parallel_jobs: list[Span]

    def total(self) -> float:
        return sum(phase.length for phase in self.phases)

    def serial_time(self, phase: Span) -> float:
        end = phase.start + phase.length
        return phase.length - sum(job.length for job in self.parallel_jobs if phase.start <= job.start < end)


def read_trace(path: Path) -> Trace:
    trace = Trace([], [])
    for event in json.loads(path.read_text())["traceEvents"]:
        if event["ph"] == "X":
            span = Span(
                event["name"],
                event["ts"] / 1000,
                event["dur"] / 1000,
                event["args"]["longest_task_us"] / 1000,
            )
            (trace.phases if event["tid"] == PHASE_TRACK else trace.parallel_jobs).append(span)
    return trace


def project(trace: Trace) -> list[str]:
    total = trace.total()
    serial = total - sum(job.length for job in trace.parallel_jobs)
    projected = serial + sum(max(job.length / CORES, job.longest_task) for job in trace.parallel_jobs)
    worst_phase = max(trace.phases, key=trace.serial_time)
    worst_job = max(trace.parallel_jobs, key=lambda job: job.longest_task)
    return [
        figure(total),
        f"{figure(serial)} ({serial / total:.1%})",
        f"{figure(trace.serial_time(worst_phase))} ({worst_phase.name})",
        f"{figure(worst_job.longest_task)} ({worst_job.name})",
        figure(projected),
        f"{total / projected:.1f}",
    ]


def report(veld: Linker, jobs: list[Job], scratch: Path, runs: int) -> str:
    output, trace_path = scratch / "output", scratch / "trace.json"
    tracing = veld.with_flags((*veld.one_thread, *veld.no_fork, f"--time-trace={trace_path}"))
    rows = []
    for job in jobs:
        progress(f"{job.name}: tracing")
        require_correct_link(job, tracing, output)
        traces = []
        for _ in range(runs):
            run_commands(job, [tracing.link_command(output)])
            traces.append(read_trace(trace_path))
        rows.append([job.name, *project(sorted(traces, key=Trace.total)[runs // 2])])
    headings = [
        "Job",
        "One thread",
        "Serial",
        "Most serial phase",
        "Longest task",
        f"{CORES} cores",
        "Speed-up",
    ]
    note = f"The last two columns are projected, not measured. {method(runs)}"
    return markdown_table(f"Serial share, and a projection to {CORES} cores (ms)", note, headings, rows)
