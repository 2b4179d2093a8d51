"""Writes x86-64 objects and archives directly: an assembler would take minutes over so many."""

import struct
from dataclasses import dataclass

SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_RELA = 1, 2, 3, 4
SHF_CODE, SHF_INFO_LINK = 0x6, 0x40
GLOBAL_FUNCTION = 0x12
R_X86_64_PLT32 = 4
# One string table serves symbols and sections. It, the symbols and the stack note come first.
STRINGS_INDEX, SYMBOLS_INDEX, FIRST_CODE_INDEX = 1, 2, 4


@dataclass(frozen=True)
class Function:
    name: str
    code: bytes
    jumps_to: str | None = None  # the last four bytes of the code are then relocated


class Strings:
    def __init__(self) -> None:
        self.data = bytearray(1)

    def add(self, text: str) -> int:
        offset = len(self.data)
        self.data += text.encode() + b"\0"
        return offset


def make_object(sections: dict[str, list[Function]]) -> bytes:
    strings = Strings()
    functions = [function for group in sections.values() for function in group]
    defined = [function.name for function in functions]
    names = dict.fromkeys(defined + [function.jumps_to for function in functions if function.jumps_to])
    indices = {name: index for index, name in enumerate(names, 1)}
    symbols = bytearray(24)

    # Name, type, flags, contents, link, info and entry size.
    code_sections: list[tuple[int, int, int, bytearray, int, int, int]] = []
    for section_name, group in sections.items():
        index = FIRST_CODE_INDEX + len(code_sections)
        code, relocations = bytearray(), bytearray()
        for function in group:
            name = strings.add(function.name)
            symbols += struct.pack("<IBBHQQ", name, GLOBAL_FUNCTION, 0, index, len(code), len(function.code))
            code += function.code
            if function.jumps_to:
                relocations += struct.pack(
                    "<QIIq", len(code) - 4, R_X86_64_PLT32, indices[function.jumps_to], -4
                )
        name = strings.add(f".rela{section_name}")
        code_sections.append((name + len(".rela"), SHT_PROGBITS, SHF_CODE, code, 0, 0, 0))
        code_sections.append((name, SHT_RELA, SHF_INFO_LINK, relocations, SYMBOLS_INDEX, index, 24))
    for undefined in list(names)[len(defined) :]:
        symbols += struct.pack("<IBBHQQ", strings.add(undefined), GLOBAL_FUNCTION, 0, 0, 0, 0)
    every_section = [
        (strings.add(".strtab"), SHT_STRTAB, 0, strings.data, 0, 0, 0),
        (strings.add(".symtab"), SHT_SYMTAB, 0, symbols, STRINGS_INDEX, 1, 24),
        (strings.add(".note.GNU-stack"), SHT_PROGBITS, 0, bytearray(), 0, 0, 0),
        *code_sections,
    ]

    body, headers = bytearray(64), bytearray(64)
    for name, kind, flags, contents, link, info, entry_size in every_section:
        headers += struct.pack(
            "<IIQQQQIIQQ", name, kind, flags, 0, len(body), len(contents), link, info, 8, entry_size
        )
        body += contents + bytes(-len(contents) % 8)
    # A relocatable file for x86-64, with section headers only.
    body[:64] = struct.pack(
        "<16sHHI16xQ4xH4xHHH",
        b"\x7fELF\2\1\1",
        1,
        62,
        1,
        len(body),
        64,
        64,
        len(headers) // 64,
        STRINGS_INDEX,
    )
    return bytes(body + headers)


def archive_member(name: str, contents: bytes) -> bytes:
    header = f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{len(contents):<10}`\n"
    return header.encode() + contents + b"\n" * (len(contents) % 2)


def make_archive(member: bytes, symbols: list[str]) -> bytes:
    """An archive of one member, with an index."""
    magic = b"!<arch>\n"

    def index(member_offset: int) -> bytes:
        offsets = struct.pack(">I", len(symbols)) + struct.pack(">I", member_offset) * len(symbols)
        return archive_member("/", offsets + "".join(f"{symbol}\0" for symbol in symbols).encode())

    return magic + index(len(magic) + len(index(0))) + archive_member("member.o/", member)
