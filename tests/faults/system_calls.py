"""Fails each system call of a link in turn, and then sends a signal at each.

usage: system_calls.py COMMAND...
The command must write only into the folder `out`. Each faulty run must give the files of a clean run, or else
fail with a message and leave nothing new: no temporary file, and no output but the old one. SIGKILL may also
leave the old output under the name that it has while it is rewritten, which the next link must remove.

$PREPARE is a command to run before each link, for relinks. Since a patch and a full link differ, programs
are then told apart by their exit status.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

OUT, BEFORE = Path("out"), Path("before")
PREPARE = os.environ.get("PREPARE")
ERRORS = {"mmap": "ENOMEM", "clone3": "EAGAIN", "openat": "EMFILE", "pwrite64": "ENOSPC", "write": "ENOSPC"}
# These cannot fail, or their failure would only be the C library's concern.
INFALLIBLE = {"exit_group", "gettid", "getpid", "geteuid", "brk", "futex", "getrandom"}
CHANGING_FILES = {"ftruncate", "pwrite64", "unlink", "rename", "renameat2", "link", "linkat", "utimensat"}
SET_ASIDE = (".veld-writing", ".veld-patching")
# Reports are written in place, and state is a cache that checks itself.
SIDE_FILES = re.compile(r".*\.(veld|veld-image|map|d)")


def meaning(path):
    if PREPARE and not path.name.endswith(SET_ASIDE):
        return str(subprocess.run([path]).returncode)
    return path.read_bytes()


def contents(folder):
    return {path.name: meaning(path) for path in folder.iterdir() if not SIDE_FILES.fullmatch(path.name)}


def run(command, *tampering):
    shutil.rmtree(OUT)
    shutil.copytree(BEFORE, OUT)
    if PREPARE:
        subprocess.run(PREPARE, shell=True, check=True)
    strace = ["strace", "-o", "calls", "-qq", *tampering]
    return subprocess.run([*strace, *command], capture_output=True, text=True, errors="replace", timeout=60)


def calls_after_start_up():
    """Each is a name, and which call of that name it is. veld's first ignores SIGXFSZ."""
    counts, calls, started = Counter(), [], False
    for line in Path("calls").read_text(errors="replace").splitlines():
        name = line.partition("(")[0]
        counts[name] += 1
        started |= "SIGXFSZ" in line
        if started and name.isidentifier():
            calls.append((name, counts[name]))
    return calls


def main():
    command = sys.argv[1:]
    shutil.rmtree(BEFORE, ignore_errors=True)
    shutil.copytree(OUT, BEFORE)
    old = contents(BEFORE)
    if (clean := run(command)).returncode != 0:
        sys.exit(f"it fails with no fault: {clean.stderr}")
    new, calls = contents(OUT), calls_after_start_up()
    faults = [(*call, f"error={ERRORS.get(call[0], 'EIO')}") for call in calls if call[0] not in INFALLIBLE]
    # Those before the handlers are in place touch no file.
    faults += [
        (*call, "signal=INT") for call in calls if call[0] not in ("exit_group", "rt_sigaction", "mmap")
    ]
    faults += [(*call, "signal=KILL") for call in calls if call[0] in CHANGING_FILES]
    refused = Counter()
    for name, number, fault in faults:
        result = run(command, "-e", f"trace={name}", "-e", f"inject={name}:{fault}:when={number}")
        left = contents(OUT)
        if fault == "signal=KILL":
            left = {file: data for file, data in left.items() if not file.endswith(SET_ASIDE)}
            subprocess.run(command, check=True, capture_output=True)
            if contents(OUT).keys() != new.keys():
                sys.exit(f"the link after SIGKILL at {name} {number} left {list(contents(OUT))}")
        if result.returncode == 0:
            is_right = left == new
        else:
            refused[fault if fault.startswith("signal") else "error"] += 1
            explained = result.returncode == 1 and "error" in result.stderr
            # A file that is whole may have got its name before another failed, or before the signal.
            is_right = (explained or fault.startswith("signal")) and all(
                data in (old.get(file), new.get(file)) for file, data in left.items()
            )
        if not is_right:
            sizes = {file: len(data) for file, data in left.items()}
            sys.exit(f"{fault} at {name} {number}: status {result.returncode}, left {sizes}\n{result.stderr}")
    # A patch that meets an error gives way to a full link, which succeeds.
    if refused.keys() < {"signal=INT", "signal=KILL"} | (set() if PREPARE else {"error"}):
        sys.exit(f"a kind of fault had no effect; these had: {dict(refused)}")
    print(f"{len(faults)} faults, of which {refused.total()} ended the link")


main()
