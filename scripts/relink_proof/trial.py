"""One program's run of edits: after each, a relink and a full link, which must agree."""

import hashlib
import os
import re
import shlex
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .compare import compare
from .elf import Difference, ElfFile
from .project import Project, driver_arguments

NOTE = re.compile(r"incremental: (reused|patched|full link)(.*)")
DIAGNOSTIC = re.compile(r"\b(error|warning):")
LIMIT_SECONDS = 60
HOST = "int program(void);\nint main(void) { return program(); }\n"


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)


class Trial:
    """The two outputs have one name, in the folders `relinked` and `full`."""

    def __init__(self, veld: Path, project: Project, tally: Tally) -> None:
        self.veld, self.project, self.tally = veld, project, tally
        self.folder = project.folder
        self.name = "libprogram.so" if project.kind == "shared" else "program"
        self.output = self.folder / "relinked" / self.name
        self.contents_by_id: dict[bytes, bytes] = {}
        self.linked_inputs: list[tuple[str, bytes]] = []
        self.has_failed = False
        for side in ("relinked", "full"):
            (self.folder / side).mkdir()

    def run(self, *command: str | Path, libraries: str = "") -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command,
                cwd=self.folder,
                env={**os.environ, "LD_LIBRARY_PATH": libraries} if libraries else None,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=LIMIT_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise Difference(f"{command[0]} did not end") from error

    def link(self, side: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.veld), *arguments, "-o", f"{side}/{self.name}"]
        (self.folder / f"{side}.sh").write_text(shlex.join(command) + "\n")
        return self.run(*command)

    def behaviour(self, side: str) -> tuple[int, str, str]:
        target = self.project.target
        if self.project.kind != "shared":
            result = self.run(*target.emulator, f"{side}/program")
            return result.returncode, result.stdout, result.stderr
        if not (self.folder / "host").exists():
            (self.folder / "host.o").write_bytes(self.project.compile("host.c", HOST))
            arguments = driver_arguments(
                target, "-Wl,host.o,-Lfull,-lprogram,--allow-shlib-undefined", "-o", "host"
            )
            subprocess.run([self.veld, *arguments], cwd=self.folder, check=True)
        result = self.run(*target.emulator, "./host", libraries=side)
        return result.returncode, result.stdout, result.stderr.replace(f"{side}/", "")

    def check_messages(
        self, relink: subprocess.CompletedProcess[str], full: subprocess.CompletedProcess[str]
    ) -> None:
        got, expected = (
            [line for line in text.splitlines() if DIAGNOSTIC.search(line)]
            for text in (relink.stderr, full.stderr)
        )
        is_complete = set(full.stderr.splitlines()) <= set(relink.stderr.splitlines())
        if relink.returncode != full.returncode or got != expected or not is_complete:
            raise Difference(
                f"the relink ended with status {relink.returncode}:\n{relink.stderr}"
                f"the full link with status {full.returncode}:\n{full.stderr}"
            )

    def check_outputs(self) -> None:
        relinked = self.output.read_bytes()
        compare(relinked, (self.folder / "full" / self.name).read_bytes())
        got, expected = self.behaviour("relinked"), self.behaviour("full")
        # A library that lacks a function links, and the loader stops it.
        if expected[0] and "undefined symbol: rare" not in expected[2]:
            raise Difference(f"the fully linked program fails: {expected}")
        if got != expected:
            raise Difference(f"the relinked program gives {got}\nand the fully linked one {expected}")
        build_id, digest = (
            ElfFile(relinked).contents_of(".note.gnu.build-id"),
            hashlib.sha1(relinked).digest(),
        )
        if self.contents_by_id.setdefault(build_id, digest) != digest:
            raise Difference("an earlier output with other contents had the same build ID")

    def step(self) -> tuple[str, str]:
        """Links the project both ways. Returns what the relink did, and the rest of its note."""
        arguments = self.project.write_inputs()
        inputs = list(self.project.written.items())
        before = self.output.read_bytes() if self.output.exists() else None
        relink = self.link("relinked", *arguments, "--incremental", "--incremental-explain")
        full = self.link("full", *arguments, "--incremental=off", "--emit-relocs")
        self.check_messages(relink, full)
        if full.returncode:
            if self.output.exists() and self.output.read_bytes() != before:
                raise Difference("a link that failed has changed the output")
            self.has_failed = True
            return "refused", ""
        notes = NOTE.findall(relink.stderr)
        if len(notes) != 1:
            raise Difference(f"the relink did not give one note:\n{relink.stderr}")
        outcome, detail = notes[0]
        if inputs == self.linked_inputs and not self.has_failed and outcome != "reused":
            raise Difference(f"nothing changed, but the output was not reused:\n{relink.stderr}")
        self.linked_inputs, self.has_failed = inputs, False
        self.check_outputs()
        return outcome, detail

    def edit(self, verbose: bool) -> None:
        """An edit that does not link is taken back along with the next one."""
        state = self.project.state
        description = self.project.edit()
        try:
            outcome, detail = self.step()
        except Difference as difference:
            raise Difference(f"{description}\n{difference}") from difference
        if verbose:
            print(f"{description}: {outcome}{detail}", flush=True)
        self.tally.outcomes[outcome] += 1
        if outcome == "full link":
            self.tally.reasons[re.sub(r"\b(0x\w+|\d+)\b|(?<=unit)[\d.a-f]+", "N", detail.lstrip(": "))] += 1
        if outcome == "refused":
            self.project.state = state
