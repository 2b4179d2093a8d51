"""The edit loop on ripgrep, under `cargo build`.

rustc deletes its temporary objects after the link, so the race takes place inside the build: the compiler
driver runs this file as its linker, which loads the loop, times the links, and saves the loop again.
"""

import os
import pickle
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from edit_loop import FIRST_LINK, NO_CHANGE, EditLoop
from jobs import BenchError, Job, progress
from recipes import RIPGREP_VERSION, recorded_link, rust_flags
from timing import ENVIRONMENT, adopt_orphans

SOURCE, FUNCTION = "crates/core/main.rs", "\nfn run("


@dataclass(frozen=True)
class Edit:
    """The code opens the function, and replaces that of the edit before."""

    name: str
    code: str = ""
    prints: str = ""
    items: str = ""


EDITS = [
    Edit(FIRST_LINK),
    Edit(NO_CHANGE),
    Edit("add a statement", 'eprint!("build {}", 100);', "build 100"),
    Edit("change a number", 'eprint!("build {}", 101);', "build 101"),
    Edit("add a function", 'eprint!("{}", triple(5));', "15", "fn triple(n: u32) -> u32 { 3 * n }"),
    Edit("instantiate generics", 'eprint!("{:?}", std::collections::BTreeSet::from([3i16, 1]));', "{1, 3}"),
    Edit(
        "add a thread-local",
        'eprint!("{}", USES.replace(8));',
        "7",
        "thread_local!(static USES: std::cell::Cell<u8> = std::cell::Cell::new(7));",
    ),
    Edit(
        "use more of the standard library", 'eprint!("{:?}", "::1".parse::<std::net::IpAddr>());', "Ok(::1)"
    ),
    Edit("undo the edits"),
]

LINKER = """#!/bin/sh
printf '%s\\0' "$PWD" "$@" >{record}.$$
exec {python} {script} {record}.$$
"""


def find_source() -> Path:
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    for folder in home.glob(f"registry/src/*/ripgrep-{RIPGREP_VERSION}"):
        return folder
    raise BenchError("cargo has not fetched ripgrep; run: bench/measure jobs rust-debug")


def link_for_cargo(record: Path) -> None:
    arguments, output = recorded_link(record)
    record.unlink()
    saved = record.with_name("loop")
    loop, step = pickle.loads(saved.read_bytes())
    if not output.name.startswith("rg-"):
        # A build script.
        os.execv(loop.veld.command[0], [*loop.veld.command, *arguments, "-o", output])
    job = Job(loop.scratch)
    job.write_arguments(arguments)
    adopt_orphans()
    # cargo has removed veld's output.
    loop.remove_peer_outputs()
    loop.link(step, job, output)
    saved.write_bytes(pickle.dumps((loop, None)))


def build(loop: EditLoop, folder: Path, step: str) -> EditLoop:
    """Returns the loop with that step's times added."""
    saved = folder / "linker" / "loop"
    saved.write_bytes(pickle.dumps((loop, step)))
    flags = "\x1f".join(rust_flags(saved.parent))
    environment = {**ENVIRONMENT, "CARGO_ENCODED_RUSTFLAGS": flags, "CARGO_TARGET_DIR": "target"}
    subprocess.run(["cargo", "build", "--quiet", "--locked"], cwd=folder, env=environment, check=True)
    loop, left = pickle.loads(saved.read_bytes())
    if left:
        raise BenchError(f"cargo did not link at '{step}'")
    progress(f"{step}: {', '.join(loop.steps[step].outcomes)}")
    return loop


def report(loop: EditLoop, folder: Path, runs: int) -> str:
    source = find_source()
    shutil.copytree(source, folder, dirs_exist_ok=True)
    linker = folder / "linker" / "ld"
    linker.parent.mkdir(exist_ok=True)
    words = {"record": linker.with_name("link"), "python": sys.executable, "script": Path(__file__).resolve()}
    linker.write_text(LINKER.format_map({name: shlex.quote(str(word)) for name, word in words.items()}))
    linker.chmod(0o755)

    text = (source / SOURCE).read_text(encoding="utf-8")
    body = text.index("{\n", text.index(FUNCTION)) + 1
    progress("Building ripgrep")
    for _ in range(runs):
        for state in folder.glob("target/debug/deps/*.veld*"):
            state.unlink()
        for edit in EDITS:
            (folder / SOURCE).write_text(
                f"{text[:body]} {edit.code}{text[body:]}{edit.items}\n", encoding="utf-8"
            )
            loop = build(loop, folder, edit.name)
            search = [f"{folder}/target/debug/rg", "--no-config", "--only-matching", "[0-9]+", "-"]
            result = subprocess.run(search, input="link 2026 times\n", capture_output=True, text=True)
            if (result.stdout, result.stderr) != ("2026\n", edit.prints):
                raise BenchError(f"after '{edit.name}', the relinked ripgrep gives {result}")
    return loop.table("Editing ripgrep under cargo", runs)


if __name__ == "__main__":
    link_for_cargo(Path(sys.argv[1]))
