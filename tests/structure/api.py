"""Prints what programs built against veld/veld.h rely on, one fact to a line.

Functions and callbacks are given by their types, fields by offset and type, and constants by value.
"""

import json
import subprocess
import sys

header = sys.argv[1]
clang = ["clang-22", "-x", "c", "-std=c99"]
dump = subprocess.run(
    [*clang, "-fsyntax-only", "-Xclang", "-ast-dump=json", header], capture_output=True, check=True
)
statements = []


def fact(text, number=None):
    statements.append(f'printf("{text}\\n");' if number is None else f'printf("{text}\\n", (long){number});')


for node in json.loads(dump.stdout)["inner"]:
    name, members = node.get("name", ""), [m for m in node.get("inner", []) if "name" in m]
    if node["kind"] == "FunctionDecl" and name.startswith("veld_"):
        fact(f"function {name}: {node['type']['qualType']}")
    elif node["kind"] == "TypedefDecl" and name.startswith("veld_"):
        fact(f"type {name}: {node['type']['qualType']}")
    elif node["kind"] == "EnumDecl":
        for member in members:
            if member["name"].startswith("VELD_"):
                fact(f"constant {member['name']} = %ld", member["name"])
    elif node["kind"] == "RecordDecl" and name.startswith("veld_") and members:
        for member in members:
            offset = f"offsetof(struct {name}, {member['name']})"
            fact(f"field {name}.{member['name']} at %ld: {member['type']['qualType']}", offset)
        # Callers keep arrays of this one, so it cannot grow.
        if name == "veld_input":
            fact(f"size of {name} = %ld", f"sizeof({name})")

source = f'#include <stdio.h>\n#include "{header}"\nint main(void) {{ {"".join(statements)} }}'
subprocess.run([*clang, "-o", "print-api", "-"], input=source.encode(), check=True)
subprocess.run(["./print-api"], check=True)
