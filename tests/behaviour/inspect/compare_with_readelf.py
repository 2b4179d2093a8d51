"""Checks `veld inspect --all --json` against readelf.

usage: compare_with_readelf.py VELD FILE...
"""

import json
import re
import subprocess
import sys
from typing import Any


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def readelf(option: str, path: str, pattern: str) -> list[Any]:
    return re.findall(pattern, output_of("readelf", "--wide", option, path), re.MULTILINE)


def check(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        sys.exit(f"{what} differ:\n{ours}\n{theirs}")


def compare(file: dict[str, Any]) -> None:
    path = file["name"]
    number = r" +([0-9a-f]+)"
    sections = readelf("-S", path, r"^ +\[ *[1-9]\d*\] (\S+) +\S+" + number * 3)
    check(
        f"the sections of {path}",
        [(s["name"], int(s["address"], 16), s["offset"], s["size"]) for s in file["sections"]],
        [(name, *(int(field, 16) for field in fields)) for name, *fields in sections],
    )
    segments = readelf("-l", path, r"^  ([A-Z_]+) +0x(\S+) 0x(\S+) 0x\S+ 0x(\S+) 0x(\S+)")
    check(
        f"the segments of {path}",
        [(s["offset"], int(s["address"], 16), s["file_size"], s["memory_size"]) for s in file["segments"]],
        [tuple(int(field, 16) for field in fields) for _, *fields in segments],
    )
    symbols = readelf("-s", path, r"^ +[1-9]\d*: (\S+) +(\S+) \S+ +(\S+) +\S+ +(?:\[.*\] +)?(\S+) ?([^@\s]*)")
    check(
        f"the symbols of {path}",
        sorted(
            (int(s["value"], 16), s["size"], "weak" in s["flags"], "undefined" in s["flags"], name)
            for s in file["symbols"]
            for name in [s["name"].partition("@")[0].strip().replace("\1", "^A")]
        ),
        sorted((int(v, 16), int(s, 0), b == "WEAK", i == "UND", name) for v, s, b, i, name in symbols),
    )
    listing = output_of("readelf", "--wide", "-r", path).replace("^A", "\1")
    relocations = re.findall(
        r"^([0-9a-f]{8,16})(?: +[0-9a-f]+ (?:(R_\w+)|unrecognized: \w+) *(?:\S+ +([^@\s]+))?.*)?$",
        listing,
        re.M,
    )
    check(
        f"the relocations of {path}",
        [int(r["offset"], 16) for r in file["relocations"]],
        [int(offset, 16) for offset, _, _ in relocations],
    )
    for ours, (_, kind, symbol) in zip(file["relocations"], relocations, strict=True):
        if kind and not ours["type"].startswith("0x"):
            check("relocation types", ours["type"], kind)
        if ours["symbol"] and "(" not in symbol:
            check("relocation symbols", ours["symbol"].strip(), symbol)
    needed = readelf("-d", path, r"\(NEEDED\).*\[(.*)\]")
    check(f"the dependencies of {path}", [d["name"] for d in file["dependencies"]], needed)
    if not sections or not symbols or not relocations:
        sys.exit(f"{path} has too little to compare")


for listed in json.loads(output_of(sys.argv[1], "inspect", "--all", "--json", *sys.argv[2:]))["files"]:
    compare(listed)
