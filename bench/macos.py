"""A large Mach-O link: Skia and Dawn, from prebuilt static libraries, as one arm64 dylib."""

import contextlib
import shlex
from pathlib import Path

from jobs import BenchError, Job, progress
from linkers import Linker, find_program
from race import MODES, race
from recipes import shell

PACKAGE = "react-native-skia-graphite-apple-macos@152.0.0"
WHOLE = ("skia", "dawn_combined")
AS_NEEDED = ("skottie", "svg", "skshaper", "sksg", "skparagraph", "skunicode_core", "skunicode_libgrapheme")
STUBS = Path(__file__).resolve().parent.parent / "tests" / "macho" / "sdk"

# Without Apple's frameworks the library cannot run, so it must only import and export what ld64.lld's does.
INTERFACE = 'llvm-nm-22 --extern-only --just-symbol-name "$1" | grep -v dyld_stub_binder'


def find_linkers(veld: Linker) -> list[Linker]:
    lld = find_program("ld64.lld")
    if not lld:
        raise BenchError("first run: sudo apt-get install lld-22 llvm-22 npm")
    return [veld.with_flags(("-flavor", "darwin")), Linker("lld", (lld,))]


def build_job(root: Path, reference: Linker) -> Job:
    job = Job(root.resolve() / "macos" / "skia")
    if (job.folder / "args").exists():
        return job
    progress(f"Fetching {PACKAGE} with npm")
    job.folder.mkdir(parents=True, exist_ok=True)
    arguments = [
        *("-arch", "arm64", "-platform_version", "macos", "26.0", "26.0", "-dylib", "-fixup_chains"),
        *("-install_name", "@rpath/libskia.dylib", "-undefined", "dynamic_lookup"),
        *("-syslibroot", str(STUBS), "-lSystem"),
        *(word for name in WHOLE for word in ("-force_load", f"lib{name}.a")),
        *(f"lib{name}.a" for name in AS_NEEDED),
    ]
    with contextlib.chdir(job.folder):
        shell(f"npm pack --ignore-scripts {PACKAGE} && tar -xf *.tgz")
        for name in (*WHOLE, *AS_NEEDED):
            universal = f"package/libs/lib{name}.xcframework/*/lib{name}.a"
            shell(f"llvm-lipo-22 -thin arm64 {universal} -output lib{name}.a")
        shell(f"{shlex.join([*reference.command, *arguments])} -o reference")
        shell(f"set -- reference; {INTERFACE} >interface && rm -r package *.tgz reference")
    job.write_check(f"{INTERFACE} | cmp - interface")
    job.write_arguments(arguments)
    return job


def report(veld: Linker, root: Path, scratch: Path, runs: int) -> str:
    linkers = find_linkers(veld)
    (table,) = race(linkers, [build_job(root, linkers[1])], scratch, runs, MODES["wall"])
    return table.markdown()
