"""The edit loop on GDB: change a source file, compile it, link, and run the result."""

import hashlib
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from edit_loop import FIRST_LINK, NO_CHANGE, EditLoop, remove_with_state
from jobs import BenchError, Job, progress


@dataclass(frozen=True)
class Place:
    """A function that the session runs, and the input of the link that holds it."""

    source: str
    signature: str
    input: str


VERSION = Place("gdb/cli/cli-cmds.c", "show_version (", "cli-cmds.o")
FOLDER = Place("gdb/cli/cli-cmds.c", "pwd_command (", "cli-cmds.o")
OUTPUT = Place("gdb/printcmd.c", "output_command (", "printcmd.o")
WARNING = Place("gdb/utils.c", "vwarning (", "utils.o")
VALUE = Place("gdb/value.c", "value_as_long (", "value.o")
SPACES = Place("gdbsupport/common-utils.cc", "skip_spaces (const", "libgdbsupport.a")
SESSION = ("show version", "pwd", "output 6*7", "echo \\n", "output missing", "output/x 255")


@dataclass(frozen=True)
class Edit:
    """The code opens the function, and replaces what an earlier edit put there."""

    name: str
    place: Place
    code: str = ""
    declarations: str = ""
    new_object: str = ""


EDITS = [
    Edit("add a statement", VERSION, 'gdb_printf ("build %d\\n", 100);'),
    Edit("change a number", VERSION, 'gdb_printf ("build %d\\n", 101);'),
    Edit("compile again", VERSION, 'gdb_printf ("build %d\\n", 101);'),
    Edit("add a function to a file that all others use", WARNING, "", "int triple (int n) { return 3 * n; }"),
    Edit("call that function", OUTPUT, 'gdb_printf ("%d: ", triple (5));', "int triple (int);"),
    Edit(
        "instantiate templates",
        OUTPUT,
        'std::set<std::pair<char, float>> seen {{1, 2}, {3, 4}}; gdb_printf ("%zu: ", seen.size ());',
        "#include <set>",
    ),
    Edit(
        "add an exception handler",
        VERSION,
        'try { throw std::range_error ("caught\\n"); } catch (std::exception &e) { gdb_puts (e.what ()); }',
        "#include <stdexcept>",
    ),
    Edit("import a function", FOLDER, 'gdb_printf ("%s\\n", l64a (2026));'),
    Edit(
        "add a static constructor", FOLDER, "gdb_puts (rule.c_str ());", "static std::string rule (40, '-');"
    ),
    Edit("add a thread-local", VALUE, 'if (uses++ == 1) puts ("used");', "static thread_local int uses = 1;"),
    Edit("edit an archive member", SPACES, 'static int calls; if (calls++ == 0) puts ("skipping");'),
    Edit(
        "need another member",
        OUTPUT,
        'gdb_printf ("%d: ", fdmatch (1, 1));',
        'extern "C" int fdmatch (int, int);',
    ),
    Edit(
        "add an object",
        VERSION,
        "gdb_puts (edition ());",
        "const char *edition ();",
        new_object='const char *edition () { return "second edition\\n"; }',
    ),
    Edit("undo an edit", OUTPUT),
]

# For each folder of the build, the make expression that compiles its sources.
COMPILERS = {"gdb": "$(COMPILE.pre) $(INTERNAL_CFLAGS) $(CXXFLAGS)", "gdbsupport": "$(CXXCOMPILE)"}


class Checkout:
    """A job like GDB's, but with its own copy of each input that an edit replaces."""

    def __init__(self, gdb: Job, folder: Path, cache: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self.job, self.sources, self.cache = Job(folder), gdb.folder / "gdb", cache
        self.arguments = shlex.split((gdb.folder / "args").read_text())
        self.build = next(Path(word) for word in self.arguments if Path(word).name == OUTPUT.input).parents[1]
        self.edits: dict[Place, Edit] = {}
        replaced = {edit.place.input for edit in EDITS}
        for index, word in enumerate(self.arguments):
            if Path(word).name in replaced:
                self.arguments[index] = Path(shutil.copy(word, folder)).name
        self.job.write_arguments(self.arguments)

    def edited_text(self, source: str) -> str:
        text = (self.sources / source).read_text(encoding="latin-1")
        for place, edit in self.edits.items():
            if place.source == source:
                body = text.index("\n{\n", text.index(f"\n{place.signature}")) + len("\n{\n")
                includes = text.index("\n", text.index("\n#include") + 1)
                text = (
                    f"{text[:includes]}\n{edit.declarations}{text[includes:body]}{edit.code}\n{text[body:]}"
                )
        return text

    def compile(self, source: str, text: str) -> Path:
        """Compiles the text with the flags of that source file."""
        folder = self.cache / hashlib.sha256(f"{self.build}{text}".encode()).hexdigest()[:16]
        copy, part = folder / Path(source).name, Path(source).parts[0]
        compiled = copy.with_suffix(".o")
        if not compiled.exists():
            progress(f"Compiling {source}")
            folder.mkdir(parents=True, exist_ok=True)
            copy.write_text(text, encoding="latin-1")
            rule = f'edited: ; {COMPILERS[part]} -w -iquote "$(BESIDE)" -c "$(FROM)" -o "$(TO)"'
            variables = [f"BESIDE={(self.sources / source).parent}", f"FROM={copy}", f"TO={compiled}"]
            subprocess.run(
                ["make", "-s", "-o", "Makefile", "--eval", rule, "edited", *variables],
                cwd=self.build / part,
                check=True,
            )
        return compiled

    def apply(self, edit: Edit) -> None:
        place = edit.place
        self.edits[place] = edit
        compiled, target = (
            self.compile(place.source, self.edited_text(place.source)),
            self.job.folder / place.input,
        )
        if target.suffix == ".a":
            subprocess.run(["ar", "rs", target, compiled], check=True)
        else:
            shutil.copy(compiled, target)
        if edit.new_object:
            shutil.copy(self.compile(place.source, edit.new_object), self.job.folder / "new.o")
            self.arguments.insert(self.arguments.index(place.input) + 1, "new.o")
            self.job.write_arguments(self.arguments)


def session(gdb: Path) -> tuple[int, str, str]:
    commands = (word for command in SESSION for word in ("-ex", command))
    result = subprocess.run(
        ["gdb", "-nx", "-batch", *commands], executable=gdb, capture_output=True, text=True
    )
    return result.returncode, result.stdout, result.stderr


def report(loop: EditLoop, gdb: Job, cache: Path, runs: int) -> str:
    output = loop.scratch / "relinked"

    def link(name: str, job: Job) -> None:
        loop.link(name, job, output)
        got, expected = session(output), session(loop.peer_output(loop.peers[0]))
        if got != expected or "42" not in got[1]:
            raise BenchError(f"after '{name}', the relinked GDB gives {got}, not {expected}")

    for _ in range(runs):
        checkout = Checkout(gdb, loop.scratch / "checkout", cache)
        remove_with_state(output)
        loop.remove_peer_outputs()
        link(FIRST_LINK, checkout.job)
        link(NO_CHANGE, checkout.job)
        for edit in EDITS:
            checkout.apply(edit)
            link(edit.name, checkout.job)
    if not gdb.accepts(output):
        raise BenchError("the relinked GDB fails its job's check")
    return loop.table("Editing GDB", runs)
