"""Real link jobs, built from Debian 12 packages and a Rust crate.

A recipe runs in the job's folder. It makes its last link with GNU ld behind a recorder, and returns
the shell lines that check an output, which is "$1".
"""

import contextlib
import os
import re
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jobs import BenchError, Job, progress, unless_named

LLVM = Path("/usr/lib/llvm-22")
LLVM_PACKAGES = ("g++", "llvm-22-dev", "libz3-dev", "libzstd-dev", "libxml2-dev", "zlib1g-dev", "libffi-dev")
LLVM_NEEDS = "-lz3 -lzstd -lxml2 -lz -lffi"
# Archives of tools and tests, which clash with the rest or need more libraries.
LLVM_LEFT_OUT = re.compile(
    "Daemon|Debuginfod|Exegesis|FuzzerCLI|LineEditor|OptDriver|Polly|TableGen|Testing|Tidy"
)

UNPACK_PACKAGES = Path(__file__).resolve().parent.parent / "scripts/unpack-packages"
FOREIGN_CLANG_PACKAGES = "llvm-22-dev libclang-22-dev libz3-4 libzstd-dev zlib1g-dev"

RIPGREP_VERSION = "14.1.1"

RECORDER = """#!/bin/sh
printf '%s\\0' "$PWD" "$@" >"$(dirname "$0")/last-link"
exec "${RECORDED_LINKER:-ld.bfd}" "$@"
"""
RECORD = '"-B$PWD/recorder"'

# googletest needs std::mutex, which only this one of Debian's two MinGW compilers has.
MINGW_CXX = "x86_64-w64-mingw32-g++-posix"
# Its libraries, and those of its own tests that can share a program.
GOOGLETEST_SOURCES = {
    "googletest/src": "gtest-all",
    "googlemock/src": "gmock-all gmock_main",
    "googletest/test": """googletest-death-test-test googletest-filepath-test googletest-message-test
        googletest-options-test googletest-port-test googletest-printers-test googletest-test-part-test
        gtest-typed-test_test gtest-typed-test2_test gtest_pred_impl_unittest gtest_prod_test production
        gtest_skip_test gtest_unittest""",
    "googlemock/test": """gmock-actions_test gmock-cardinalities_test gmock-function-mocker_test
        gmock-internal-utils_test gmock-matchers-arithmetic_test gmock-matchers-comparisons_test
        gmock-matchers-containers_test gmock-matchers-misc_test""",
}
MINGW_CHECK = """export WINEPREFIX="${WINEPREFIX:-$PWD/wine}" WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
ln -sf "$1" check.exe
wine check.exe --gtest_filter='Exp*:Throws*:Print*' </dev/null >check.log 2>&1
grep -q 'PASSED.* [0-9][0-9][0-9] tests' check.log"""

STATIC_CXX = r"""
#include <filesystem>
#include <future>
#include <iostream>
#include <regex>
int main()
{
    auto size = std::async(std::launch::async, [] { return std::filesystem::file_size("/no/such/file"); });
    try {
        size.get();
    } catch (const std::filesystem::filesystem_error &error) {
        std::cout << std::regex_replace(error.path1().string(), std::regex("/(\\w)\\w*"), "$1") << std::endl;
    }
}
"""

# Debian's LLVM refers to Polly, which comes in another package.
NO_POLLY = r"""
#include <llvm/Plugins/PassPlugin.h>
llvm::PassPluginLibraryInfo getPollyPluginInfo()
{
    llvm::PassPluginLibraryInfo info{};
    info.APIVersion = LLVM_PLUGIN_API_VERSION;
    info.RegisterPassBuilderCallbacks = [](llvm::PassBuilder &) {};
    return info;
}
"""

CLANG_FRONT_END = r"""
#include <clang/Frontend/CompilerInstance.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm-c/Target.h>
#include <llvm/Support/VirtualFileSystem.h>
int main(int argc, char **argv)
{
    for (auto set_up : {LLVMInitializeAllTargetInfos, LLVMInitializeAllTargets, LLVMInitializeAllTargetMCs,
                        LLVMInitializeAllAsmParsers, LLVMInitializeAllAsmPrinters})
        set_up();
    std::vector<const char *> arguments(argv + 1, argv + argc);
    clang::CompilerInstance instance;
    instance.createVirtualFileSystem();
    instance.createDiagnostics();
    auto &diagnostics = instance.getDiagnostics();
    bool ok = clang::CompilerInvocation::CreateFromArgs(instance.getInvocation(), arguments, diagnostics);
    return ok && clang::ExecuteCompilerInvocation(&instance) ? 0 : 1;
}
"""

LLVM_USER = r"""
import ctypes, sys
llvm = ctypes.CDLL(sys.argv[1])
llvm.LLVMInt16Type.restype = ctypes.c_void_p
llvm.LLVMPrintTypeToString.argtypes = [ctypes.c_void_p]
llvm.LLVMPrintTypeToString.restype = ctypes.c_char_p
sys.exit(llvm.LLVMPrintTypeToString(llvm.LLVMInt16Type()) != b"i16")
"""


def shell(command: str) -> None:
    with Path("build.log").open("a") as log:
        if subprocess.run(command, shell=True, stdout=log, stderr=log).returncode:
            raise BenchError(f"a step failed; see {Path('build.log').resolve()}: {command[:200]}")


def unpack(package: str) -> None:
    shell(f"apt-get download {package} && dpkg-deb --extract {package}_*.deb package && rm {package}_*.deb")


def compile_for_llvm(name: str, source: str, compiler: str = "g++", llvm: Path = LLVM) -> None:
    Path(f"{name}.cc").write_text(source)
    shell(f"{compiler} -c -O1 -fPIC -fno-rtti -I{llvm}/include {name}.cc")


def llvm_archives(pattern: str, llvm: Path = LLVM) -> str:
    return shlex.join(
        str(path) for path in sorted((llvm / "lib").glob(pattern)) if not LLVM_LEFT_OUT.search(path.name)
    )


def hello() -> str:
    Path("hello.c").write_text('#include <stdio.h>\nint main(void) { return puts("Hello, world") < 0; }\n')
    shell(f"gcc -c -O2 hello.c && gcc {RECORD} hello.o")
    return 'test "$("$1")" = "Hello, world"'


def static_cxx() -> str:
    Path("program.cc").write_text(STATIC_CXX)
    shell(f"g++ -c -O2 program.cc && g++ {RECORD} -static -pthread program.o")
    return 'test "$("$1")" = nsf'


def python_debug() -> str:
    unpack("libpython3.11-dbg")
    folder = next(Path("package").glob("usr/lib/python3.11/config-3.11d-*"))
    library = f"-Wl,--whole-archive {folder}/libpython3.11d.a -Wl,--no-whole-archive"
    shell(f"gcc {RECORD} -no-pie -rdynamic {folder}/python.o {library} -lexpat -lz -lm")
    return """test "$(PYTHONHOME=/usr "$1" -S -c 'import math; print(math.comb(52, 5))')" = 2598960"""


def clang(compiler: str = "g++", llvm: Path = LLVM, needs: str = LLVM_NEEDS, emulator: str = "") -> str:
    compile_for_llvm("front-end", CLANG_FRONT_END, compiler, llvm)
    compile_for_llvm("no-polly", NO_POLLY, compiler, llvm)
    archives = f"{llvm_archives('libclang[A-Z]*.a', llvm)} {llvm_archives('libLLVM*.a', llvm)}"
    inputs = f"front-end.o no-polly.o -Wl,--start-group {archives} -Wl,--end-group {needs}"
    shell(f"{compiler} {RECORD} -rdynamic -Wl,--gc-sections {inputs}")
    Path("sum.c").write_text(
        "int sum(void) { int s = 0; for (int i = 1; i <= 100; i++) s += i; return s; }\n"
    )
    return f'{emulator}"$1" -triple x86_64-linux-gnu -O2 -S -o - sum.c | grep -q 5050'


def foreign_clang(architecture: str, triple: str) -> str:
    shell(f"{shlex.quote(str(UNPACK_PACKAGES))} {architecture} package {FOREIGN_CLANG_PACKAGES}")
    libraries = f"package/usr/lib/{triple}"
    return clang(
        f"{triple}-g++",
        Path("package/usr/lib/llvm-22"),
        f"{libraries}/libz3.so.4 {libraries}/libzstd.a {libraries}/libz.a",
        f"qemu-{triple.split('-')[0]} -L /usr/{triple} -E LD_LIBRARY_PATH={libraries} ",
    )


def libllvm() -> str:
    compile_for_llvm("no-polly", NO_POLLY)
    Path("versions.map").write_text("BENCH { *; };\n")
    Path("use.py").write_text(LLVM_USER)
    flags = "-shared -Wl,--gc-sections,-Bsymbolic-functions,--version-script=versions.map,-soname=libbench.so"
    archives = f"-Wl,--whole-archive {llvm_archives('libLLVM*.a')} -Wl,--no-whole-archive"
    shell(f"g++ {RECORD} {flags} no-polly.o {archives} {LLVM_NEEDS}")
    return 'python3 use.py "$1"'


def gdb_debug() -> str:
    unpack("gdb-source")
    shell("tar -xf package/usr/src/gdb.tar.xz && mkdir -p objects")
    left_out = ("babeltrace", "debuginfod", "guile", "intel-pt", "lzma", "mpfr", "python", "xxhash", "zstd")
    disabled = ("gdbserver", "nls", "sim", "source-highlight")
    flags = [*(f"--without-{name}" for name in left_out), *(f"--disable-{name}" for name in disabled)]
    shell(f"cd objects && ../gdb/configure CFLAGS=-g CXXFLAGS=-g {' '.join(flags)}")
    shell(f"make -C objects -j{len(os.sched_getaffinity(0))} MAKEINFO=true all-gdb")
    shell('rm objects/gdb/gdb && COMPILER_PATH="$PWD/recorder" make -C objects/gdb gdb')
    # The debugger reads its own debug information.
    return """"$1" -batch -nx -ex 'whatis gdb_main' "$1" | grep -q captured_main_args"""


def compile_googletest(compiler: str, flags: str) -> str:
    """Returns the objects."""
    unpack("googletest")
    root = "package/usr/src/googletest"
    paths = [f"{folder}/{name}" for folder, names in GOOGLETEST_SOURCES.items() for name in names.split()]
    objects = [f"{Path(path).name}.o" for path in paths]
    folders = [f"{root}/google{part}/{end}" for part in ("test", "mock") for end in ("", "include")]
    Path("Makefile").write_text(
        f"VPATH = {' '.join(f'{root}/{folder}' for folder in GOOGLETEST_SOURCES)}\n"
        f"CXX = {compiler}\n"
        f"CXXFLAGS = -O0 -g -pipe {flags} {' '.join(f'-I{folder}' for folder in folders)}\n"
        f"all: {' '.join(objects)}\n"
    )
    shell(f"make -j{len(os.sched_getaffinity(0))}")
    return " ".join(objects)


def pubnames_debug() -> str:
    shell(f"g++ {RECORD} -pthread {compile_googletest('g++', '-ggnu-pubnames')}")
    return """"$1" --gtest_filter='Exp*:Print*' 2>&1 | grep -q 'PASSED.* [0-9][0-9][0-9] tests'"""


def mingw_debug() -> str:
    objects = compile_googletest(MINGW_CXX, "-Wa,-mbig-obj")
    # MinGW's gcc knows its linker by an absolute path, which only a specs file replaces.
    Path("recorder.specs").write_text("*linker:\nrecorder/ld\n")
    link = f"{MINGW_CXX} -specs=recorder.specs -static -o tests.exe {objects}"
    # lld is the only peer for this job, so it makes the first link too.
    shell(f"RECORDED_LINKER=ld.lld-22 {link}")
    return MINGW_CHECK


def rust_flags(linker_folder: Path) -> list[str]:
    flags = [f"-Clink-arg=-B{linker_folder.resolve()}"]
    # A rustc that brings its own lld ignores -B unless that is turned off.
    if "linker-features" in subprocess.check_output(["rustc", "-C", "help"], text=True):
        flags.append("-Clinker-features=-lld")
    return flags


def rust_debug() -> str:
    encoded = shlex.quote("\x1f".join(["-Csave-temps", *rust_flags(Path("recorder"))]))
    install = f"cargo install ripgrep@{RIPGREP_VERSION} --debug --locked --force --root . --target-dir target"
    shell(f"CARGO_ENCODED_RUSTFLAGS={encoded} {install}")
    return """test "$(echo 'link 2026 times' | "$1" --only-matching '[0-9]+' -)" = 2026"""


@dataclass(frozen=True)
class Recipe:
    build: Callable[[], str]
    packages: tuple[str, ...]
    remark: str = ""
    tool_prefix: str = ""


def foreign_clang_recipe(architecture: str, triple: str) -> Recipe:
    packages = (f"g++-{triple}", "qemu-user")
    return Recipe(partial(foreign_clang, architecture, triple), packages, tool_prefix=f"{triple}-")


RECIPES = {
    "hello": Recipe(hello, ("gcc",)),
    "static-cxx": Recipe(static_cxx, ("g++",)),
    "python-debug": Recipe(python_debug, ("gcc", "libexpat1-dev", "zlib1g-dev")),
    "clang": Recipe(clang, (*LLVM_PACKAGES, "libclang-22-dev")),
    "clang-aarch64": foreign_clang_recipe("arm64", "aarch64-linux-gnu"),
    "clang-arm": foreign_clang_recipe("armhf", "arm-linux-gnueabihf"),
    "libllvm": Recipe(libllvm, LLVM_PACKAGES),
    "rust-debug": Recipe(rust_debug, ("gcc",), " with cargo"),
    "gdb-debug": Recipe(
        gdb_debug, ("g++", "make", "xz-utils", "libgmp-dev", "libncurses-dev"), " (15 minutes on two cores)"
    ),
    "pubnames-debug": Recipe(pubnames_debug, ("g++", "make"), " (3 minutes on two cores)"),
    "mingw-debug": Recipe(
        mingw_debug,
        ("g++-mingw-w64-x86-64-posix", "lld-22", "make", "wine", "wine64"),
        " (4 minutes on two cores)",
    ),
}


def recorded_link(record: Path) -> tuple[list[str], Path]:
    """The arguments, with paths that hold in any folder and without the compiler's plugin; and the output."""
    folder_name, *words = record.read_text().split("\0")[:-1]
    folder, output, arguments = Path(folder_name), "a.out", []
    remaining = iter(words)
    for word in remaining:
        if word == "-o":
            output = next(remaining)
        elif word == "-plugin":
            next(remaining)
        elif not word.startswith("-plugin-opt"):
            prefix = match[0] if (match := re.match(r"-L|-[-\w]+=", word)) else ""
            path = word.removeprefix(prefix)
            arguments.append(f"{prefix}{folder / path}" if path and (folder / path).exists() else word)
    return arguments, folder / output


def is_installed(package: str) -> bool:
    query = subprocess.run(["dpkg-query", "-W", "-f", "${db:Status-Status}", package], capture_output=True)
    return query.stdout.startswith(b"installed")


def build_job(job: Job, recipe: Recipe) -> None:
    recorder = job.folder / "recorder" / "ld"
    recorder.parent.mkdir(parents=True, exist_ok=True)
    recorder.write_text(RECORDER.replace("ld.bfd", f"{recipe.tool_prefix}ld.bfd"))
    recorder.chmod(0o755)
    with contextlib.chdir(job.folder):
        job.write_check(recipe.build())
    arguments, output = recorded_link(recorder.with_name("last-link"))
    if not job.accepts(output):
        raise BenchError(f"{job.name}: the first link's output fails the check")
    job.write_arguments(arguments)


def build_jobs(root: Path, names: list[str]) -> None:
    if unknown := [name for name in names if name not in RECIPES]:
        raise BenchError(f"no job is named {unknown[0]}; there are: {', '.join(RECIPES)}")
    wanted = [name for name in names or unless_named(RECIPES) if not (root / name / "args").exists()]
    packages = {package for name in wanted for package in RECIPES[name].packages}
    if missing := sorted(package for package in packages if not is_installed(package)):
        raise BenchError(f"first run: sudo apt-get install {' '.join(missing)}")
    for number, name in enumerate(wanted, 1):
        progress(f"[{number}/{len(wanted)}] Building {name}{RECIPES[name].remark}")
        build_job(Job(root / name), RECIPES[name])
    progress(f"The jobs are in {root}")
