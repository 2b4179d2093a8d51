"""Reads a PE image, and checks it against the rules of the PE format's specification."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path

EXPORTS, IMPORTS, RESOURCES, EXCEPTIONS, BASE_RELOCS, DEBUG, TLS = 0, 1, 2, 3, 5, 6, 9
LOAD_CONFIG, IMPORT_ADDRESSES, DELAY_IMPORTS = 10, 12, 13
EXECUTE, READ, WRITE = 0x20000000, 0x40000000, 0x80000000
ARM64 = 0xAA64


class BadImageError(Exception):
    pass


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise BadImageError(complaint)


@dataclass(frozen=True)
class Section:
    name: str
    size: int
    rva: int
    file_size: int
    offset: int
    flags: int


@dataclass(frozen=True)
class Export:
    name: str  # empty if it has only an ordinal
    ordinal: int
    rva: int
    forward: str


@dataclass(frozen=True)
class Import:
    library: str
    name: str  # or #ORDINAL
    slot: int


class PeImage:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        start = self.unpack("I", 0x3C)[0]
        require(self.data[:2] + self.data[start : start + 4] == b"MZPE\0\0", "it has no signature")
        self.optional = start + 24
        self.word = 8 if self.unpack("H", self.optional)[0] == 0x20B else 4
        wide, base = ("Q", "Q") if self.word == 8 else ("I", "4xI")
        names = """machine section_count time_stamp symbols_offset symbol_count optional_size flags entry base
            section_alignment file_alignment os_major os_minor image_major image_minor subsystem_major
            subsystem_minor size headers_size checksum subsystem dll_flags stack_reserve stack_commit
            heap_reserve heap_commit"""
        values = self.unpack(f"2H3I2H 16xI4x{base}2I6H4x3I2H4{wide}", start + 4)
        self.header = dict(zip(names.split(), values, strict=True))
        table = self.optional + self.header["optional_size"]
        self.directories = [self.unpack("2I", table - 8 * (16 - index)) for index in range(16)]
        self.strings = self.header["symbols_offset"] + 18 * self.header["symbol_count"]
        self.sections = [self.read_section(table + 40 * i) for i in range(self.header["section_count"])]

    def unpack(self, layout: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from(f"<{layout}", self.data, offset)

    def text(self, offset: int) -> str:
        return self.data[offset : self.data.index(0, offset)].decode()

    def read_section(self, offset: int) -> Section:
        name = self.data[offset : offset + 8].rstrip(b"\0").decode()
        if name.startswith("/"):
            name = self.text(self.strings + int(name[1:]))
        return Section(name, *self.unpack("4I12xI", offset + 8))

    def section_at(self, rva: int) -> Section:
        for section in self.sections:
            if section.rva <= rva < section.rva + section.size:
                return section
        raise BadImageError(f"no section holds {rva:#x}")

    def offset(self, rva: int) -> int:
        section = self.section_at(rva)
        require(rva - section.rva < section.file_size, f"the file has no bytes for {rva:#x}")
        return section.offset + rva - section.rva

    def at(self, layout: str, rva: int) -> tuple[int, ...]:
        """In the layout, P is an address."""
        return self.unpack(layout.replace("P", "Q" if self.word == 8 else "I"), self.offset(rva))

    def text_at(self, rva: int) -> str:
        return self.text(self.offset(rva))

    def symbols(self) -> dict[str, int]:
        """The globals that lie in sections."""
        found, offset = {}, self.header["symbols_offset"]
        while offset < self.strings:
            zeros, name_offset, value, section, storage, aux_count = self.unpack("3Ih2x2B", offset)
            if storage == 2 and section > 0:
                short = self.data[offset : offset + 8].rstrip(b"\0")
                name = short.decode() if zeros else self.text(self.strings + name_offset)
                found[name] = self.sections[section - 1].rva + value
            offset += 18 * (1 + aux_count)
        return found

    def exports(self) -> list[Export]:
        rva, size = self.directories[EXPORTS]
        if not size:
            return []
        first, slot_count, name_count, slots, names, name_slots = self.at("16x6I", rva)
        named = [
            (self.text_at(self.at("I", names + 4 * i)[0]), self.at("H", name_slots + 2 * i)[0])
            for i in range(name_count)
        ]
        require(all(a[0] < b[0] for a, b in pairwise(named)), "its exports' names are out of order")
        nameless = [("", slot) for slot in sorted(set(range(slot_count)) - {slot for _, slot in named})]
        return [
            Export(name, first + slot, target, self.text_at(target) if rva <= target < rva + size else "")
            for name, slot in named + nameless
            if (target := self.at("I", slots + 4 * slot)[0])
        ]

    def read_imports(self, name: int, lookups: int, slots: int) -> Iterator[Import]:
        for offset in count(0, self.word):
            if not (entry := self.at("P", lookups + offset)[0]):
                return
            wanted = f"#{entry & 0xFFFF}" if entry >> (8 * self.word - 1) else self.text_at(entry + 2)
            yield Import(self.text_at(name), wanted, slots + offset)

    def imports(self) -> Iterator[Import]:
        rva = self.directories[IMPORTS][0]
        while rva and any(descriptor := self.at("I8x2I", rva)):
            yield from self.read_imports(descriptor[1], descriptor[0], descriptor[2])
            rva += 20

    def delayed_imports(self) -> Iterator[Import]:
        rva = self.directories[DELAY_IMPORTS][0]
        while rva and any(descriptor := self.at("4xI4x2I", rva)):
            yield from self.read_imports(descriptor[0], descriptor[2], descriptor[1])
            rva += 32

    def base_relocations(self) -> Iterator[int]:
        rva, size = self.directories[BASE_RELOCS]
        end = rva + size
        while rva < end:
            page, length = self.at("2I", rva)
            require(length > 8 and not length % 4 and not page % 4096, "a block of base relocations is bad")
            for entry in self.at(f"8x{length // 2 - 4}H", rva):
                require(entry >> 12 in (0, 3, 10), "a base relocation has an unexpected type")
                if entry >> 12:
                    yield page + (entry & 0xFFF)
            rva += length

    def unwind_table(self) -> list[tuple[int, ...]]:
        rva, size = self.directories[EXCEPTIONS]
        words = 2 if self.header["machine"] == ARM64 else 3
        require(not size % (4 * words), "its exception table ends within an entry")
        return [self.at(f"{words}I", entry) for entry in range(rva, rva + size, 4 * words)]

    def true_checksum(self) -> int:
        field = self.optional + 64
        # 0x10000 is 1 modulo 0xffff, so this is the sum of the 16-bit words, with carries added back.
        total = int.from_bytes(self.data[:field] + self.data[field + 4 :], "little") % 0xFFFF
        return (total or 0xFFFF) + len(self.data)

    def check(self) -> None:
        end, alignment = self.header["headers_size"], self.header["section_alignment"]
        for section in self.sections:
            require(section.rva == end + -end % alignment, f"{section.name} does not follow its neighbour")
            require(
                not (section.offset | section.file_size) % self.header["file_alignment"]
                and section.offset + section.file_size <= len(self.data),
                f"{section.name} is misplaced in the file",
            )
            end = section.rva + section.size
        require(self.header["size"] == end + -end % alignment, "its size is not that of its sections")
        for rva, size in self.directories:
            if size:
                holder = self.section_at(rva)
                require(rva + size <= holder.rva + holder.size, f"a table runs past {holder.name}")
        starts = [entry[0] for entry in self.unwind_table()]
        require(starts == sorted(starts), "its exception table is out of order")
        require(all(self.section_at(start).flags & EXECUTE for start in starts), "it unwinds what is no code")
        places = list(self.base_relocations())
        require(len(places) == len(set(places)), "a base relocation is repeated")
        require(not any(self.section_at(at).name.startswith(".debug") for at in places), "it rebases DWARF")
        first, size = self.directories[IMPORT_ADDRESSES]
        require(all(first <= each.slot < first + size for each in self.imports()), "a slot is not in the IAT")
        self.exports()
