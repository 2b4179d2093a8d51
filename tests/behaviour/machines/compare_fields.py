"""Links each relocation with values on both sides of every limit, and compares two linkers.

Standard input has lines of a template and then relocation names. The arguments are the command that
assembles cases.s into cases.o, and the two linkers' commands, each as one word.
"""

import random
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TEXT = 0x40000000
SPACING = 16
assemble, ours, theirs = (shlex.split(command) for command in sys.argv[1:4])
address_bits = int(sys.argv[4])
chooser = random.Random(1)


def values() -> Iterator[int]:
    for bits in range(4, min(address_bits, 40) - 1):
        yield from ((1 << bits) - 16, 1 << bits, -(1 << bits), -(1 << bits) - 16)
        yield chooser.randrange(-(1 << bits), 1 << bits) & -16
    yield from (2, 4, 8, 12)


cases = []
for line in sys.stdin:
    template, names = line.split(":")
    for name in names.split():
        # A name that ends in ~ counts from its own place.
        cases += [(template, name.rstrip("~"), value, name.endswith("~")) for value in values()]


def link(chosen: list[tuple[str, str, int, bool]]) -> list[tuple[set[int], bytes]]:
    """Gives each linker's set of refused cases, and the bytes that it wrote."""
    source, script = [".text"], [f"SECTIONS {{ .text {TEXT:#x} : {{ *(.text) }} }}"]
    for index, (template, name, value, is_relative) in enumerate(chosen):
        source.append(f".org {index * SPACING}\n.reloc ., {name}, s{index}\n{template}")
        address = value + (TEXT + index * SPACING if is_relative else 0)
        script.append(f"s{index} = {address % (1 << address_bits):#x};")
    Path("cases.s").write_text("\n".join(source) + "\n")
    Path("cases.ld").write_text("\n".join(script))
    subprocess.run(assemble, check=True)
    results = []
    for linker in (ours, theirs):
        Path("out").unlink(missing_ok=True)
        arguments = [
            "cases.o",
            "-T",
            "cases.ld",
            "-e",
            "0",
            "--oformat=binary",
            "--error-limit=0",
            "-o",
            "out",
        ]
        messages = subprocess.run(linker + arguments, capture_output=True, text=True, check=False).stderr
        refused = {
            int(offset, 16) // SPACING for offset in re.findall(r"error: .*\(\.text\+0x(\w+)\)", messages)
        }
        assert refused or Path("out").exists(), messages
        results.append((refused, b"" if refused else Path("out").read_bytes()))
    return results


our_refusals, their_refusals = (refused for refused, _ in link(cases))
disputed = [(cases[index], index in our_refusals) for index in sorted(our_refusals ^ their_refusals)]
assert not disputed, f"only one linker refuses these; True if it is ours: {disputed[:12]}"
assert our_refusals, "no value was out of range"
accepted = [case for index, case in enumerate(cases) if index not in our_refusals]
our_bytes, their_bytes = (written for _, written in link(accepted))
for index, case in enumerate(accepted):
    mine, other = (data[index * SPACING :][:8].hex() for data in (our_bytes, their_bytes))
    assert mine == other, f"{case}: {mine} against {other}"
