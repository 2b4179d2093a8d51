"""Checks, compares and runs Mach-O files. The reference linkers' outputs are FILE.ld64 and FILE.lld.

usage: tool.py check FILE                   it is valid, and agrees with the references
       tool.py show ARCH FILE [ASPECT...]   describes it, with symbols in place of addresses
       tool.py run ARCH PROGRAM [ARG...]    runs it, after the references, which must do the same
MACHO_IGNORE names aspects that `check` leaves out, as ASPECT or REFERENCE:ASPECT.
"""

import os
import sys
from collections import Counter
from pathlib import Path

import validity
from describe import ASPECTS, BEHAVIOUR, Description
from image import Fault, Image, require, slices

REFERENCES = {"ld64": ASPECTS, "lld": BEHAVIOUR}
LINES_SHOWN = 12


def references_of(path: str) -> list[str]:
    return [name for name in REFERENCES if Path(f"{path}.{name}").exists()]


def differences(ours: Description, theirs: Description, reference: str) -> list[str]:
    ignored = os.environ.get("MACHO_IGNORE", "").split()
    found = []
    for aspect in REFERENCES[reference]:
        if aspect not in ignored and f"{reference}:{aspect}" not in ignored:
            own, other = Counter(ours.lines(aspect)), Counter(theirs.lines(aspect))
            found += [f"  {aspect}: only here: {line}" for line in own - other][:LINES_SHOWN]
            found += [f"  {aspect}: only from {reference}: {line}" for line in other - own][:LINES_SHOWN]
    return found


def check(path: str) -> None:
    for arch in slices(Path(path)):
        image = Image(Path(path), arch)
        validity.check(image)
        validity.check_tables(image)
        ours, found = Description(image), []
        for reference in references_of(path):
            found += differences(ours, Description(Image(Path(f"{path}.{reference}"), arch)), reference)
        require(not found, "\n".join([f"for {arch}, it differs from the references", *found]))


def show(arch: str, path: str, *aspects: str) -> None:
    description = Description(Image(Path(path), arch))
    for aspect in aspects or ASPECTS:
        for line in description.lines(aspect):
            print(f"{aspect}: {line}")


def run_once(arch: str, arguments: list[str], suffix: str) -> tuple[int, bytes]:
    from loader import Process
    from objc import Runtime
    from system import System

    system = System(Process(arch, suffix))
    Runtime(system)
    try:
        return system.run(arguments), system.output
    except Fault as fault:
        raise Fault(f"running {arguments[0]}{suffix}, after the output {system.output!r}: {fault}") from None


def run(arch: str, *arguments: str) -> None:
    expected = {name: run_once(arch, list(arguments), f".{name}") for name in references_of(arguments[0])}
    status, output = run_once(arch, list(arguments), "")
    for name, result in expected.items():
        require(result == (status, output), f"it gives {(status, output)}, but from {name} it gives {result}")
    sys.stdout.buffer.write(output)
    sys.exit(status)


def main() -> None:
    try:
        if sys.argv[1:2] == ["check"]:
            check(*sys.argv[2:])
        elif sys.argv[1:2] == ["show"]:
            show(*sys.argv[2:])
        elif sys.argv[1:2] == ["run"]:
            run(*sys.argv[2:])
        else:
            sys.exit(__doc__)
    except Fault as fault:
        sys.exit(f"{' '.join(sys.argv[1:])}: {fault}")


if __name__ == "__main__":
    main()
