"""Links a program through libveld and ctypes.

usage: link_from_python.py LIBVELD.SO OUTPUT OBJECT...
"""

import ctypes
import os
import sys
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p, pointer, sizeof

VELD_OK = 0
VELD_INPUT_FILE = 0
SEVERITIES = ("note", "warning", "error")


class Input(Structure):
    _fields_ = (("kind", c_int), ("name", c_char_p), ("data", c_void_p), ("size", c_size_t))


class Toolchain(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("target", c_char_p),
        ("sysroot", c_char_p),
        ("flags", c_uint32),
        ("linker", c_char_p),
        ("archiver", c_char_p),
        ("cache_directory", c_char_p),
    )


class LinkOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("arguments", POINTER(c_char_p)),
        ("inputs", POINTER(Input)),
        ("input_count", c_size_t),
        ("output", c_char_p),
        ("kind", c_int),
        ("flags", c_uint32),
        ("threads", c_uint32),
        ("toolchain", POINTER(Toolchain)),
        ("host", c_void_p),
        ("program", c_char_p),
        ("environment", POINTER(c_char_p)),
    )


class Diagnostic(Structure):
    """The first fields are enough, since veld owns the record."""

    _fields_ = (("severity", c_int), ("text", c_char_p))


def link(library: str, output: str, objects: list[str]) -> bool:
    veld = ctypes.CDLL(library)
    veld.veld_result_diagnostic.argtypes = (c_void_p, c_size_t)
    veld.veld_result_diagnostic.restype = POINTER(Diagnostic)

    inputs = [Input(VELD_INPUT_FILE, os.fsencode(path)) for path in objects]
    options = LinkOptions(
        struct_size=sizeof(LinkOptions),
        inputs=(Input * len(inputs))(*inputs),
        input_count=len(inputs),
        output=os.fsencode(output),
        toolchain=pointer(Toolchain(struct_size=sizeof(Toolchain))),
    )
    result = c_void_p()
    status: int = veld.veld_link(byref(options), byref(result))
    index = 0
    while diagnostic := veld.veld_result_diagnostic(result, index):
        print(f"{SEVERITIES[diagnostic[0].severity]}: {os.fsdecode(diagnostic[0].text)}", file=sys.stderr)
        index += 1
    veld.veld_result_free(result)
    return status == VELD_OK


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    sys.exit(0 if link(sys.argv[1], sys.argv[2], sys.argv[3:]) else 1)
