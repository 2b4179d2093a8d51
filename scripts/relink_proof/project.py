"""A generated program's build folder, and the edits that change it.

Every variant is compiled at most once, so an edit costs no more than writing an object.
"""

import shlex
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from .elf import STB_LOCAL, ElfFile
from .program import MAIN, MEMBER, OPTIONAL, Module, header_text, make_modules, make_variants, module_text

# For each kind of output, the flags that compile for it.
KINDS = {"pie": "-fPIE", "no-pie": "-fno-PIE", "shared": "-fPIC", "static": "-fno-PIE", "static-pie": "-fPIE"}

# Each is used by a program with that probability.
COMPILER_FLAGS = {"-O2": 0.5, "-ffunction-sections -fdata-sections": 0.6, "-fno-plt": 0.15, "-gdwarf-4": 0.15}
LINKER_FLAGS = {"--gc-sections": 0.75, "--export-dynamic": 0.5, "-z now": 0.3, "--as-needed": 0.7}
ARCHIVES = ("libeven.a", "libodd.a")


@dataclass(frozen=True)
class Target:
    tool_prefix: str = ""
    emulator: tuple[str, ...] = ()
    compiler_flags: dict[str, float] = field(default_factory=dict)


TARGETS = {
    "x86_64": Target(),
    "aarch64": Target(
        "aarch64-linux-gnu-",
        ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"),
        {"-mbranch-protection=standard": 0.3, "-mtls-dialect=trad": 0.2, "-fno-section-anchors": 0.3},
    ),
}


@dataclass(frozen=True)
class Size:
    modules: int
    variants: int


@dataclass(frozen=True)
class State:
    variants: dict[Module, int]
    objects: dict[Module, str]  # those on the command line, in order, with their file names
    header: int = 0


def choose_flags(choices: dict[str, float], random: Random) -> list[str]:
    return [word for flags, chance in choices.items() if random.random() < chance for word in flags.split()]


def archive_member(name: str, contents: bytes) -> bytes:
    header = f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{len(contents):<10}`\n"
    return header.encode() + contents + b"\n" * (len(contents) % 2)


def make_archive(members: dict[str, bytes]) -> bytes:
    """As `ar rcs` does, without the cost of starting it."""
    magic, body, index = b"!<arch>\n", b"", []
    for name, contents in members.items():
        symbols = ElfFile(contents).symbols
        index += [(s.name, len(body)) for s in symbols if s.section and s.binding != STB_LOCAL]
        body += archive_member(f"{name}/", contents)
    names = "".join(f"{name}\0" for name, _ in index).encode()
    start = len(magic + archive_member("/", bytes(4 + 4 * len(index)) + names))
    table = struct.pack(f">{len(index) + 1}I", len(index), *(start + offset for _, offset in index))
    return magic + archive_member("/", table + names) + body


def driver_arguments(target: Target, *flags: str) -> list[str]:
    """What g++ would give the linker."""
    command = [f"{target.tool_prefix}g++", "-###", "-fno-use-linker-plugin", *flags]
    plan = subprocess.run(command, capture_output=True, text=True)
    return shlex.split(next(line for line in plan.stderr.splitlines() if "collect2" in line))[1:]


class Project:
    def __init__(self, folder: Path, target: Target, kind: str, size: Size, random: Random) -> None:
        self.folder, self.target, self.kind, self.random = folder, target, kind, random
        self.modules = make_modules(size.modules, random)
        self.variants = make_variants(self.modules, size.variants, random)
        self.compiler_flags = [
            "-g",
            KINDS[kind],
            *choose_flags(COMPILER_FLAGS | target.compiler_flags, random),
        ]
        self.linker_flags = ["--build-id", "--eh-frame-hdr", *choose_flags(LINKER_FLAGS, random)]
        if "static" in kind and "--export-dynamic" in self.linker_flags:
            self.linker_flags.remove("--export-dynamic")
        self.driver_arguments = driver_arguments(target, f"-{kind}", "-Wl,INPUTS")
        self.compiled: dict[tuple[str, str, int], bytes] = {}
        self.written: dict[str, bytes] = {}
        objects = {module: f"{module.name}.o" for module in self.modules if module.role != MEMBER}
        self.state = State(dict.fromkeys(self.modules, 0), objects)
        (folder / "source").mkdir()

    def compile(self, file: str, text: str, header: int = 0) -> bytes:
        if (file, text, header) not in self.compiled:
            source = self.folder / "source"
            (source / "program.h").write_text(header_text(self.modules, header))
            (source / file).write_text(text)
            command = [
                f"{self.target.tool_prefix}gcc",
                "-c",
                "-w",
                "-pipe",
                "-fno-builtin",
                *self.compiler_flags,
            ]
            subprocess.run([*command, file, "-o", "last.o"], cwd=source, check=True)
            self.compiled[file, text, header] = (source / "last.o").read_bytes()
        return self.compiled[file, text, header]

    def object_of(self, module: Module) -> bytes:
        text = module_text(module, self.modules, self.variants[module][self.state.variants[module]])
        return self.compile(f"{module.name}.{module.extension}", text, self.state.header)

    def write(self, name: str, contents: bytes) -> None:
        """Some tools write over a file and others replace it."""
        if self.random.random() < 0.5:
            (self.folder / name).unlink(missing_ok=True)
        (self.folder / name).write_bytes(contents)

    def write_inputs(self) -> list[str]:
        """Brings the files up to date with the state, and returns the linker's arguments."""
        main = MAIN.replace("ENTRY", "program" if self.kind == "shared" else "main")
        files = {"main.o": self.compile("main.c", main)}
        files |= {name: self.object_of(module) for module, name in self.state.objects.items()}
        members = [module for module in self.modules if module.role == MEMBER]
        for index, name in enumerate(ARCHIVES):
            files[name] = make_archive({f"{m.name}.o": self.object_of(m) for m in members[index::2]})
        for name in self.written.keys() - files.keys():
            (self.folder / name).unlink()
        for name, contents in files.items():
            if self.written.get(name) != contents:
                self.write(name, contents)
        self.written = files
        inputs = ["main.o", *self.state.objects.values(), "--start-group", *ARCHIVES, "--end-group"]
        at = self.driver_arguments.index("INPUTS")
        return [*self.driver_arguments[:at], *self.linker_flags, *inputs, *self.driver_arguments[at + 1 :]]

    def change(self, modules: list[Module]) -> str:
        variants, notes = dict(self.state.variants), []
        for module in modules:
            old, choices = variants[module], self.variants[module]
            new = variants[module] = self.random.choice([n for n in range(len(choices)) if n != old])
            changed = sorted({feature.__name__ for feature, _ in choices[old].items() ^ choices[new].items()})
            notes.append(f"{module.role} {module.name} ({', '.join(changed)})")
        self.state = replace(self.state, variants=variants)
        return f"edit {'; '.join(notes)}"

    def edit_one(self) -> str:
        in_use = [module for module in self.modules if module.role == MEMBER or module in self.state.objects]
        return self.change([self.random.choice(in_use)])

    def edit_several(self) -> str:
        return self.change(self.random.sample(self.modules, 3))

    def edit_header(self) -> str:
        self.state = replace(self.state, header=1 - self.state.header)
        return "edit the header"

    def add_or_remove(self) -> str:
        module = self.random.choice([module for module in self.modules if module.role == OPTIONAL])
        objects = [pair for pair in self.state.objects.items() if pair[0] != module]
        is_added = module not in self.state.objects
        if is_added:
            objects.insert(self.random.randint(0, len(objects)), (module, f"{module.name}.o"))
        self.state = replace(self.state, objects=dict(objects))
        return f"{'add' if is_added else 'remove'} {module.name}"

    def rename(self) -> str:
        """As rustc does: every object gets a new name, and one has changed."""
        suffix = self.random.getrandbits(32)
        objects = {module: f"{module.name}.{suffix:08x}.o" for module in self.state.objects}
        self.state = replace(self.state, objects=objects)
        return f"rename the objects, and {self.edit_one()}"

    def recompile(self) -> str:
        name = self.random.choice(list(self.written))
        self.write(name, self.written[name])
        return f"write the same bytes to {name}"

    def edit(self) -> str:
        """Makes a random edit, and describes it."""
        weights: dict[Callable[[], str], int] = {
            self.edit_one: 70,
            self.edit_several: 7,
            self.edit_header: 4,
            self.add_or_remove: 10,
            self.rename: 6,
            self.recompile: 3,
        }
        return self.random.choices(list(weights), list(weights.values()))[0]()
