"""usage: compare_with_readobj.py VELD FILE...: checks `veld inspect` against llvm-readobj and llvm-nm."""

import json
import re
import subprocess
import sys


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def compare(veld: str, path: str) -> None:
    ours = json.loads(output(veld, "inspect", "--all", "--json", path))["files"][0]
    theirs = output("llvm-readobj-22", "--sections", "--relocs", "--coff-imports", "--coff-basereloc", path)
    sections = re.findall(r"Number: \d+\n +Name: (\S+)(?:.*\n){4} +PointerToRawData: (\w+)", theirs)
    listed = [(each["name"], each["offset"]) for each in ours["sections"][: len(sections)]]
    assert sections and listed == [(name, int(offset, 16)) for name, offset in sections], path

    types = re.findall(r"IMAGE_REL_\w+", theirs)
    types += [f"IMAGE_REL_BASED_{name}" for name in re.findall(r"Type: (DIR64|HIGHLOW)", theirs)]
    assert types and types == [each["type"] for each in ours["relocations"]], path

    imports = [each["name"] for each in ours["symbols"] if "undefined,dynamic" in each["flags"]]
    assert imports == re.findall(r"Symbol: (\S+) \(", theirs), path

    places = {(each["name"], int(each["value"], 16)) for each in ours["symbols"]}
    defined = re.findall(r"(?m)^(\w+) [TDRB] (\S+)$", output("llvm-nm-22", path))
    assert defined and {(name, int(value, 16)) for value, name in defined} <= places, path


for each_path in sys.argv[2:]:
    compare(sys.argv[1], each_path)
