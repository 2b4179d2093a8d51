"""Reads a linked Mach-O file, and refuses what breaks the format's rules. It shares no code with veld."""

import struct
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

MH_EXECUTE, MH_DYLIB, MH_BUNDLE = 2, 6, 8
MH_FORCE_FLAT, MH_WEAK_DEFINES, MH_PIE, MH_HAS_TLV_DESCRIPTORS = 0x100, 0x8000, 0x200000, 0x800000

LC_SYMTAB, LC_DYSYMTAB, LC_ID_DYLIB, LC_LOAD_DYLINKER, LC_SEGMENT_64 = 0x2, 0xB, 0xD, 0xE, 0x19
LC_ROUTINES_64, LC_UUID, LC_CODE_SIGNATURE, LC_FUNCTION_STARTS = 0x1A, 0x1B, 0x1D, 0x26
LC_DATA_IN_CODE, LC_BUILD_VERSION, LC_RPATH, LC_DYLD_INFO_ONLY = 0x29, 0x32, 0x8000001C, 0x80000022
LC_MAIN, LC_DYLD_EXPORTS_TRIE, LC_DYLD_CHAINED_FIXUPS = 0x80000028, 0x80000033, 0x80000034
LIBRARY_KINDS = {0xC: "load", 0x80000018: "weak", 0x8000001F: "reexport", 0x80000023: "upward"}

S_ZEROFILL, S_CSTRING_LITERALS, S_NON_LAZY_POINTERS, S_LAZY_POINTERS, S_SYMBOL_STUBS = 1, 2, 6, 7, 8
S_MOD_INIT_POINTERS, S_MOD_TERM_POINTERS, S_THREAD_REGULAR, S_THREAD_ZEROFILL = 9, 0xA, 0x11, 0x12
S_THREAD_VARIABLES, S_THREAD_POINTERS, S_INIT_OFFSETS = 0x13, 0x14, 0x16
S_ATTR_INSTRUCTIONS = 0x80000400
POINTER_TABLES = (S_NON_LAZY_POINTERS, S_LAZY_POINTERS, S_THREAD_POINTERS)

N_STAB, N_PEXT, N_TYPE, N_EXT, N_SECT = 0xE0, 0x10, 0x0E, 0x01, 0x0E
EXPORT_KIND, EXPORT_ABSOLUTE, EXPORT_WEAK, EXPORT_REEXPORT, EXPORT_RESOLVER = 3, 2, 4, 8, 0x10
MASK64 = (1 << 64) - 1


class Fault(Exception):
    """The file, or the program in it, is wrong."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Fault(complaint)


def signed(value: int, bits: int) -> int:
    value &= (1 << bits) - 1
    return value - (1 << bits) if value >> (bits - 1) else value


def c_string(data: bytes, at: int) -> str:
    return data[at : data.index(0, at)].decode(errors="backslashreplace")


class Cursor:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def more(self) -> bool:
        return self.at < len(self.data)

    def number(self, size: int) -> int:
        self.at += size
        require(self.at <= len(self.data), "a table ends within a number")
        return int.from_bytes(self.data[self.at - size : self.at], "little")

    def uleb(self) -> int:
        value = shift = 0
        while (byte := self.number(1)) & 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        return value | byte << shift

    def sleb(self) -> int:
        start = self.at
        return signed(self.uleb(), 7 * (self.at - start))

    def raw_string(self) -> bytes:
        start, self.at = self.at, self.data.index(0, self.at) + 1
        return self.data[start : self.at - 1]

    def string(self) -> str:
        return self.raw_string().decode(errors="backslashreplace")


class Segment(NamedTuple):
    name: str
    address: int
    size: int
    offset: int
    file_size: int
    max_protection: int
    protection: int
    section_count: int
    flags: int


class Section(NamedTuple):
    name: str
    segment: str
    address: int
    size: int
    offset: int
    alignment: int
    relocations: int
    relocation_count: int
    flags: int
    first_indirect: int
    stub_size: int

    @property
    def kind(self) -> int:
        return self.flags & 0xFF

    @property
    def end(self) -> int:
        return self.address + self.size


class Symbol(NamedTuple):
    name: str
    type: int
    section: int
    description: int
    value: int


class Library(NamedTuple):
    kind: str
    name: str
    version: int
    compatibility: int


class Export(NamedTuple):
    flags: int
    value: int  # An offset from the header, or the ordinal of a library that it is taken from
    other_name: str


def arch_name(cpu: int, subtype: int) -> str:
    return "x86_64" if cpu == 0x01000007 else "arm64e" if subtype & 0xFF == 2 else "arm64"


def slices(path: Path) -> dict[str, bytes]:
    data = path.read_bytes()
    if data[:4] != b"\xca\xfe\xba\xbe":
        return {arch_name(*struct.unpack_from("<2I", data, 4)): data}
    found = {}
    for index in range(int.from_bytes(data[4:8])):
        cpu, subtype, offset, size, alignment = struct.unpack_from(">5I", data, 8 + 20 * index)
        require(offset % (1 << max(alignment, 12)) == 0 and offset + size <= len(data), "misplaced slice")
        found[arch_name(cpu, subtype)] = data[offset : offset + size]
    return found


class Image:
    def __init__(self, path: Path, arch: str) -> None:
        found = slices(path)
        require(arch in found, f"{path} is not for {arch}")
        self.path, self.arch, self.data = path, arch, found[arch]
        magic, cpu, self.subtype, self.type, count, size, self.flags = struct.unpack_from("<7I", self.data)
        require(magic == 0xFEEDFACF and arch_name(cpu, self.subtype) == arch, "wrong header")
        self.page_size = 0x1000 if arch == "x86_64" else 0x4000
        self.commands: list[tuple[int, bytes]] = []
        self.commands_end = 32
        for _ in range(count):
            kind, length = struct.unpack_from("<2I", self.data, self.commands_end)
            require(length >= 8 and length % 8 == 0, f"load command {kind:#x} has the size {length}")
            self.commands.append((kind, self.data[self.commands_end : self.commands_end + length]))
            self.commands_end += length
        require(self.commands_end == 32 + size, "the header has the wrong size for the load commands")
        self.segments: list[Segment] = []
        self.sections: list[Section] = []
        for command in self.all(LC_SEGMENT_64):
            self.read_segment(command)
        self.base = next(each.address for each in self.segments if each.offset == 0 and each.file_size)
        self.libraries = [
            self.library(LIBRARY_KINDS[kind], body) for kind, body in self.commands if kind in LIBRARY_KINDS
        ]
        self.run_paths = [self.text_of(command) for command in self.all(LC_RPATH)]

    def read_segment(self, command: bytes) -> None:
        name, *fields = struct.unpack_from("<16s4Q4I", command, 8)
        segment = Segment(c_string(name + b"\0", 0), *fields)
        self.segments.append(segment)
        for index in range(segment.section_count):
            name, owner, *fields = struct.unpack_from("<16s16s2Q7I", command, 72 + 80 * index)
            section = Section(c_string(name + b"\0", 0), c_string(owner + b"\0", 0), *fields)
            self.sections.append(section)
            start = section.address - segment.address
            require(0 <= start <= segment.size - section.size, f"{section.name} is outside its segment")
            if section.size and section.kind not in (S_ZEROFILL, S_THREAD_ZEROFILL):
                require(section.offset == segment.offset + start, f"{section.name} has the wrong offset")
                require(start + section.size <= segment.file_size, f"{section.name} is not all in the file")
                require(section.offset >= self.commands_end, f"{section.name} overlaps the load commands")

    def all(self, wanted: int) -> list[bytes]:
        return [command for kind, command in self.commands if kind == wanted]

    def fields(self, kind: int, layout: str) -> tuple[int, ...]:
        """The fields of a command that may appear once, or none."""
        found = self.all(kind)
        require(len(found) <= 1, f"load command {kind:#x} is repeated")
        return struct.unpack_from("<" + layout, found[0], 8) if found else ()

    @staticmethod
    def text_of(command: bytes) -> str:
        return c_string(command, int.from_bytes(command[8:12], "little"))

    def library(self, kind: str, command: bytes) -> Library:
        return Library(kind, self.text_of(command), *struct.unpack_from("<2I", command, 16))

    def linkedit(self, offset: int = 0, size: int = 0, alignment: int = 8) -> bytes:
        if size:
            require(self.segments[-1].offset <= offset <= len(self.data) - size, "table outside __LINKEDIT")
            require(offset % alignment == 0, f"the table at {offset:#x} is misaligned")
        return self.data[offset : offset + size]

    def table(self, kind: int) -> bytes:
        return self.linkedit(*self.fields(kind, "2I"))

    def dyld_info(self, index: int) -> bytes:
        return self.linkedit(*self.fields(LC_DYLD_INFO_ONLY, "10I")[2 * index : 2 * index + 2])

    def section(self, name: str) -> Section | None:
        return next((section for section in self.sections if section.name == name), None)

    def sections_of_kind(self, *kinds: int) -> list[Section]:
        return [section for section in self.sections if section.kind in kinds]

    def section_at(self, address: int) -> Section | None:
        return next((each for each in self.sections if each.address <= address < each.end), None)

    def contents(self, section: Section) -> bytes:
        return self.data[section.offset : section.offset + section.size]

    def offset_of(self, address: int) -> int:
        for segment in self.segments:
            if 0 <= address - segment.address < segment.file_size:
                return segment.offset + address - segment.address
        raise Fault(f"the address {address:#x} is not in the file")

    def number_at(self, address: int, size: int = 8) -> int:
        return Cursor(self.data, self.offset_of(address)).number(size)

    def string_at(self, address: int) -> str:
        return c_string(self.data, self.offset_of(address))

    @cached_property
    def symbols(self) -> list[Symbol]:
        offset, count, *strings = self.fields(LC_SYMTAB, "4I")
        names = self.linkedit(strings[0], strings[1], 1)
        entries = struct.iter_unpack("<IBBHQ", self.linkedit(offset, 16 * count))
        return [Symbol(c_string(names, name) if name else "", *rest) for name, *rest in entries]

    @cached_property
    def indirect_names(self) -> dict[int, str | None]:
        """What the indirect symbol table says each stub and pointer stands for. None is for a local."""
        offset, count = self.fields(LC_DYSYMTAB, "18I")[12:14]
        indices = struct.unpack(f"<{count}I", self.linkedit(offset, 4 * count, 4))
        names = {}
        for section in self.sections_of_kind(S_SYMBOL_STUBS, *POINTER_TABLES):
            step = section.stub_size if section.kind == S_SYMBOL_STUBS else 8
            for slot, address in enumerate(range(section.address, section.end, step)):
                index = indices[section.first_indirect + slot]
                names[address] = None if index >> 30 else self.symbols[index].name
        return names

    @cached_property
    def exports(self) -> dict[str, Export]:
        trie = self.table(LC_DYLD_EXPORTS_TRIE) or self.dyld_info(4)
        return dict(read_trie(trie, 0, b"")) if trie else {}

    def function_starts(self) -> Iterator[int]:
        cursor, address = Cursor(self.table(LC_FUNCTION_STARTS)), self.base
        while cursor.more() and (step := cursor.uleb()):
            address += step
            yield address


def read_trie(trie: bytes, node: int, prefix: bytes) -> Iterator[tuple[str, Export]]:
    cursor, name = Cursor(trie, node), prefix.decode(errors="backslashreplace")
    if size := cursor.uleb():
        end = cursor.at + size
        flags, value = cursor.uleb(), cursor.uleb()
        yield name, Export(flags, value, cursor.string() if flags & EXPORT_REEXPORT else "")
        require(cursor.at == end or flags & EXPORT_RESOLVER, f"the export {name} has the wrong size")
        cursor.at = end
    edges = [(cursor.raw_string(), cursor.uleb()) for _ in range(cursor.number(1))]
    # dyld follows the first edge that matches and never turns back.
    require(len({edge[:1] for edge, _ in edges}) == len(edges), f"the exports after '{name}' are ambiguous")
    for edge, child in edges:
        yield from read_trie(trie, child, prefix + edge)
