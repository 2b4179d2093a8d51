"""Results as Markdown tables and SVG charts."""

import os
import platform
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

from linkers import Linker

PANEL_WIDTH = 420
LABEL_WIDTH = 62
LONGEST_BAR = 235
BAR_PITCH = 21
MARGIN = 24
HEADER_HEIGHT = 76

STYLE = """
text { font: 12px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #57606a }
.title { font-size: 18px } .job { font-size: 14px }
.title, .job, text.veld { font-weight: 600; fill: #1f2328 }
.page { fill: #fff } rect.peer { fill: #b6bfc9 } rect.veld { fill: #1f9d55 }
@media (prefers-color-scheme: dark) {
  text { fill: #9198a1 } .title, .job, text.veld { fill: #f0f6fc }
  .page { fill: #0d1117 } rect.peer { fill: #4a535e } rect.veld { fill: #3fb950 }
}
"""


def figure(value: float) -> str:
    """At least three significant digits."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"


def method(runs: int) -> str:
    return f"{'One run' if runs == 1 else f'Median of {runs} runs'} on {machine()}."


def markdown_table(title: str, note: str, headings: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["---:"] * (len(headings) - 1)]
    lines = (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [headings, rule, *rows]
    )
    return "\n".join([f"### {title}", "", note, "", *lines, ""])


def svg_text(x: float, y: float, text: str, style: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}" text-anchor="{anchor}">{escape(text)}</text>'


@dataclass(frozen=True)
class Table:
    """One measure, where less is better, for each job and linker."""

    name: str
    title: str
    unit: str
    runs: int
    linkers: list[Linker]  # veld first
    rows: dict[str, dict[str, float]]  # by job, then linker; a linker that failed is absent

    def markdown(self) -> str:
        names = [linker.name for linker in self.linkers]
        versions = [f"{linker.name} {linker.version()}".strip() for linker in self.linkers]
        rows = []
        for job, values in self.rows.items():
            cells = [figure(values[name]) if name in values else "failed" for name in names]
            best = min((values[name] for name in names[1:] if name in values), default=0)
            ratio = f"**{values[names[0]] / best:.2f}**" if best and names[0] in values else "-"
            rows.append([job, *cells, ratio])
        headings = ["Job", *versions, "veld / best peer"]
        return markdown_table(f"{self.title} ({self.unit})", method(self.runs), headings, rows)

    def panel(self, job: str, left: int, top: int) -> list[str]:
        """Jobs differ a thousandfold, so each has its own scale, from zero."""
        values = self.rows[job]
        longest = max(values.values(), default=0) or 1
        ours = values.get(self.linkers[0].name)
        parts = [svg_text(left, top + 12, job, "job")]
        for index, linker in enumerate(self.linkers):
            x, y = left + LABEL_WIDTH, top + 24 + index * BAR_PITCH
            style = "peer" if index else "veld"
            value = values.get(linker.name)
            width, label = 0.0, "failed"
            if value is not None:
                width = max(1, LONGEST_BAR * value / longest)
                label = f"{figure(value)} {self.unit}"
                if index and ours:
                    label += f" ({value / ours:.2f}\N{MULTIPLICATION SIGN})"
            parts += [
                svg_text(x - 8, y + 12, linker.name, style, "end"),
                f'<rect x="{x}" y="{y}" width="{width:.1f}" height="15" rx="2" class="{style}"/>',
                svg_text(x + width + 6, y + 12, label, style),
            ]
        return parts

    def svg(self) -> str:
        panel_height = 44 + len(self.linkers) * BAR_PITCH
        width = 2 * (PANEL_WIDTH + MARGIN)
        height = HEADER_HEIGHT + (len(self.rows) + 1) // 2 * panel_height + MARGIN // 2
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img">',
            f"<title>{escape(self.title)}</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="page" width="{width}" height="{height}" rx="8"/>',
            svg_text(MARGIN, 34, self.title, "title"),
            svg_text(MARGIN, 55, f"Shorter is better. {method(self.runs)}"),
        ]
        for index, job in enumerate(self.rows):
            parts += self.panel(
                job, MARGIN + index % 2 * PANEL_WIDTH, HEADER_HEIGHT + index // 2 * panel_height
            )
        return "\n".join([*parts, "</svg>", ""])
