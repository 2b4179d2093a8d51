"""The edit loop on a Clang job, for any of its targets.

Clang comes as archives, so the edits are to sources that join it: a greeting that runs at start-up, and the
allocator, which nearly every object calls.
"""

import hashlib
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from edit_loop import FIRST_LINK, NO_CHANGE, EditLoop, remove_with_state
from jobs import CHECK_SECONDS, BenchError, Job

GREETING, ALLOCATOR, MEMBER, NEW_OBJECT = "greeting.o", "allocator.o", "member.o", "new.o"
ARCHIVE = "libmember.a"
TEMPLATES = {
    GREETING: """
#include <iostream>
#include <set>
#include <stdexcept>
int member(), triple(int), edition();
{declarations}
[[gnu::constructor]] static void greet() {{ std::ios::Init streams; {code} std::cerr << member(); }}
""",
    ALLOCATOR: """
#include <cstdlib>
{declarations}
void *operator new(std::size_t size) {{ {code} return std::malloc(size); }}
void operator delete(void *block) noexcept {{ std::free(block); }}
void operator delete(void *block, std::size_t) noexcept {{ std::free(block); }}
""",
    MEMBER: "int member() {{ {code} return 0; }}",
    NEW_OBJECT: "int edition() {{ {code} }}",
}


@dataclass(frozen=True)
class Edit:
    """The code opens the object's function, and replaces what an earlier edit put there."""

    name: str
    input: str
    prints: str
    code: str = ""
    declarations: str = ""


EDITS = [
    Edit("add a statement", GREETING, "1000", "std::cerr << 100;"),
    Edit("change a number", GREETING, "1010", "std::cerr << 101;"),
    Edit("compile again", GREETING, "1010", "std::cerr << 101;"),
    Edit(
        "grow a function that all others call",
        ALLOCATOR,
        "1010",
        "size += !size;",
        "int triple(int n) { return 3 * n; }",
    ),
    Edit("call a new function", GREETING, "150", "std::cerr << triple(5);"),
    Edit(
        "instantiate templates",
        GREETING,
        "20",
        "std::cerr << std::set<std::pair<char, float>>{{1, 2}, {3, 4}}.size();",
    ),
    Edit(
        "add an exception handler",
        GREETING,
        "caught0",
        'try { throw std::range_error("caught"); } catch (std::exception &e) { std::cerr << e.what(); }',
    ),
    Edit("import a function", GREETING, "eT0", "std::cerr << l64a(2026);"),
    Edit(
        "add a static constructor",
        GREETING,
        "---0",
        "std::cerr << rule;",
        "[[gnu::init_priority(101)]] static std::string rule(3, '-');",
    ),
    Edit("add a thread-local", GREETING, "80", "std::cerr << ++uses;", "thread_local int uses = 7;"),
    Edit("edit an archive member", MEMBER, "85", "static volatile int five = 5; if (five) return five;"),
    Edit("add an object", NEW_OBJECT, "85", "return 2;"),
    Edit("call that object", GREETING, "25", "std::cerr << edition();"),
    Edit("undo an edit", GREETING, "5"),
]


class Checkout:
    """A job like Clang's, with the edited inputs added."""

    def __init__(self, clang: Job, tool_prefix: str, folder: Path, cache: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self.job, self.tool_prefix, self.cache = Job(folder), tool_prefix, cache
        self.arguments = shlex.split((clang.folder / "args").read_text())
        self.position = self.arguments.index("--start-group")
        self.arguments.insert(self.position, ARCHIVE)
        for name in (GREETING, ALLOCATOR, MEMBER):
            self.apply(Edit(FIRST_LINK, name, ""))

    def compile(self, text: str) -> Path:
        compiled = self.cache / hashlib.sha256(f"{self.tool_prefix}{text}".encode()).hexdigest()[:16]
        if not compiled.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            command = [f"{self.tool_prefix}g++", "-c", "-g", "-fPIE", "-xc++", "-", "-o", str(compiled)]
            subprocess.run(command, input=text, text=True, check=True)
        return compiled

    def apply(self, edit: Edit) -> None:
        text = TEMPLATES[edit.input].format(code=edit.code, declarations=edit.declarations)
        shutil.copy(self.compile(text), self.job.folder / edit.input)
        if edit.input == MEMBER:
            subprocess.run([f"{self.tool_prefix}ar", "rcs", ARCHIVE, MEMBER], cwd=self.job.folder, check=True)
        elif edit.input not in self.arguments:
            self.arguments.insert(self.position, edit.input)
            self.job.write_arguments(self.arguments)


def report(loop: EditLoop, clang: Job, tool_prefix: str, cache: Path, runs: int) -> str:
    output = loop.scratch / "relinked"

    def link(name: str, job: Job, expected: str) -> None:
        loop.link(name, job, output)
        check = subprocess.run(
            [clang.folder / "check", output], capture_output=True, text=True, timeout=CHECK_SECONDS
        )
        if check.returncode or check.stderr != expected:
            raise BenchError(f"after '{name}', the relinked Clang fails or misprints: {check.stderr}")

    for _ in range(runs):
        checkout = Checkout(clang, tool_prefix, loop.scratch / "checkout", cache)
        remove_with_state(output)
        loop.remove_peer_outputs()
        link(FIRST_LINK, checkout.job, "0")
        link(NO_CHANGE, checkout.job, "0")
        for edit in EDITS:
            checkout.apply(edit)
            link(edit.name, checkout.job, edit.prints)
    return loop.table(f"Editing {clang.name}", runs)
