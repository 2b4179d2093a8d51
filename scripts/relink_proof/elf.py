"""Reads x86-64 and AArch64 ELF files: enough to see an output as the loader and a debugger do."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

SHT_SYMTAB, SHT_RELA, SHT_NOBITS = 2, 4, 8
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR, SHF_TLS = 1, 2, 4, 0x400
SHN_ABS = 0xFFF1
STB_LOCAL, STB_GLOBAL = 0, 1
STT_FUNC, STT_SECTION, STT_FILE, STT_TLS = 2, 3, 4, 6
PT_LOAD, PT_TLS, PT_GNU_EH_FRAME, PT_GNU_STACK, PT_GNU_RELRO = 1, 7, 0x6474E550, 0x6474E551, 0x6474E552
DT_NEEDED, DT_PLTRELSZ, DT_RELA, DT_RELASZ, DT_JMPREL, DT_RELRSZ, DT_RELR = 1, 2, 7, 8, 23, 35, 36
DT_GNU_HASH, DT_RELACOUNT = 0x6FFFFEF5, 0x6FFFFFF9
EM_AARCH64 = 183
R_X86_64_RELATIVE = 8
PAGE = 4096

# What the loader puts in a word, by relocation type. AArch64's start at 257, where x86-64 has none.
WORD_KINDS = {
    1: "symbol",
    5: "copy",
    6: "symbol",
    7: "symbol",
    R_X86_64_RELATIVE: "address",
    16: "module",
    17: "tls offset",
    18: "thread offset",
    36: "tls descriptor",
    37: "ifunc",
    257: "symbol",
    1024: "copy",
    1025: "symbol",
    1026: "symbol",
    1027: "address",
    1028: "module",
    1029: "tls offset",
    1030: "thread offset",
    1031: "tls descriptor",
    1032: "ifunc",
}


class Difference(Exception):
    """The relinked output is malformed, or unlike the full link."""


class Section(NamedTuple):
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    address: int
    physical_address: int
    file_size: int
    size: int
    alignment: int


class Symbol(NamedTuple):
    name: str
    value: int
    size: int
    type: int
    binding: int
    section: int
    file: str  # the STT_FILE name before a local


class Word(NamedTuple):
    """What eight bytes hold once the program is loaded."""

    kind: str
    symbol: str
    number: int


def string_at(data: bytes, offset: int) -> bytes:
    return data[offset : data.find(0, offset)]


def number_at(data: bytes, offset: int, size: int, signed: bool = False) -> int:
    return int.from_bytes(data[offset : offset + size], "little", signed=signed)


def bits(word: int, first: int, width: int, signed: bool = False) -> int:
    field = word >> first & (1 << width) - 1
    return field - (field >> width - 1 << width) if signed else field


def is_adrp(word: int) -> bool:
    return word & 0x9F000000 == 0x90000000


def adr_operand(word: int) -> int:
    return bits(word, 5, 19, signed=True) << 2 | bits(word, 29, 2)


class ElfFile:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_aarch64 = number_at(data, 18, 2) == EM_AARCH64
        table, count, names = struct.unpack_from("<Q12xHH", data, 40)
        headers = list(struct.iter_unpack("<IIQQQQII16x", data[table : table + 64 * count]))
        self.sections = [Section(string_at(data, headers[names][4] + h[0]).decode(), *h[1:]) for h in headers]
        self.named = {section.name: section for section in self.sections}

    def contents(self, section: Section) -> bytes:
        return self.data[section.offset : section.offset + section.size]

    def contents_of(self, name: str) -> bytes:
        return self.contents(self.named[name]) if name in self.named else b""

    def read_symbols(self, table: str) -> list[Symbol]:
        if table not in self.named:
            return []
        strings = self.contents(self.sections[self.named[table].link]).decode("latin-1")
        symbols, file = [], ""
        for at, info, section, value, size in struct.iter_unpack("<IBxHQQ", self.contents_of(table)):
            name = strings[at : strings.find("\0", at)]
            if info == STT_FILE:
                file = name
            symbols.append(
                Symbol(name, value, size, info & 15, info >> 4, section, "" if info >> 4 else file)
            )
        return symbols

    @cached_property
    def symbols(self) -> list[Symbol]:
        return self.read_symbols(".symtab")


class Image(ElfFile):
    """An executable or shared library. Its memory comes from the program headers alone."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        kind, self.entry, table, count = struct.unpack_from("<H6xQQ16xH", data, 16)
        self.is_fixed = kind == 2
        headers = struct.iter_unpack("<IIQQQQQQ", data[table : table + 56 * count])
        self.segments = [Segment(*header) for header in headers]
        self.loads = [segment for segment in self.segments if segment.type == PT_LOAD]
        self.base = self.loads[0].address
        memory = bytearray(max(load.address + load.size for load in self.loads) - self.base)
        for load in self.loads:
            start = load.address - self.base
            memory[start : start + load.file_size] = data[load.offset : load.offset + load.file_size]
        self.memory = bytes(memory)
        self.relro = [segment for segment in self.segments if segment.type == PT_GNU_RELRO]
        self.tls = self.segment(PT_TLS)
        self.loaded = sorted(
            (s for s in self.sections if s.flags & SHF_ALLOC and s.size and not s.flags & SHF_TLS),
            key=lambda section: section.address,
        )
        self.loaded_starts = [section.address for section in self.loaded]
        self.tags: list[tuple[int, int]] = []
        for tag, value in struct.iter_unpack("<QQ", self.contents_of(".dynamic")):
            if not tag:
                break
            self.tags.append((tag, value))
        self.tag = dict(self.tags)

    def segment(self, kind: int) -> Segment | None:
        return next((segment for segment in self.segments if segment.type == kind), None)

    def read(self, address: int, size: int) -> bytes:
        return self.memory[address - self.base : address - self.base + size]

    def number(self, address: int, size: int, signed: bool = False) -> int:
        return number_at(self.memory, address - self.base, size, signed)

    def string(self, address: int) -> bytes:
        return string_at(self.memory, address - self.base)

    def section_at(self, address: int) -> Section | None:
        section = self.loaded[bisect_right(self.loaded_starts, address) - 1]
        return section if 0 <= address - section.address < section.size else None

    def protection(self, address: int, size: int) -> tuple[int, bool] | None:
        """The flags of the segment that holds the range, and whether it is made read-only later."""
        for load in self.loads:
            if load.address <= address and address + size <= load.address + load.size:
                return load.flags, any(0 <= address - relro.address < relro.size for relro in self.relro)
        return None

    @cached_property
    def thread_pointer(self) -> int:
        """Its offset from the start of the TLS block, in an executable."""
        if not self.tls:
            return 0
        if self.is_aarch64:
            return -max(16, self.tls.alignment)
        return self.tls.size + -self.tls.size % self.tls.alignment

    @cached_property
    def needed(self) -> list[bytes]:
        return [string_at(self.contents_of(".dynstr"), value) for tag, value in self.tags if tag == DT_NEEDED]

    def version_names(self) -> Iterator[tuple[int, bytes]]:
        strings = self.contents_of(".dynstr")
        needs, definitions = self.contents_of(".gnu.version_r"), self.contents_of(".gnu.version_d")
        at, step = 0, len(needs)
        while step:
            count, file, entry, step = struct.unpack_from("<2xHIII", needs, at)
            for _ in range(count):
                index, name, entry_step = struct.unpack_from("<6xHII", needs, at + entry)
                yield index, string_at(strings, name) + b" of " + string_at(strings, file)
                entry += entry_step
            at += step
        at, step = 0, len(definitions)
        while step:
            index, entry, step = struct.unpack_from("<4xH6xII", definitions, at)
            if index > 1:
                yield index, string_at(strings, number_at(definitions, at + entry, 4))
            at += step

    @cached_property
    def dynamic_symbols(self) -> list[Symbol]:
        """Each name ends with `@` and its version, if it has one."""
        symbols, names = self.read_symbols(".dynsym"), dict(self.version_names())
        versions = [version for (version,) in struct.iter_unpack("<H", self.contents_of(".gnu.version"))]
        for index, (symbol, version) in enumerate(zip(symbols, versions, strict=False)):
            if version & 0x7FFF > 1:
                symbols[index] = symbol._replace(name=f"{symbol.name}@{names[version & 0x7FFF].decode()}")
        return symbols

    def finds_by_hash(self, index: int) -> bool:
        """Whether the loader's search of .gnu.hash reaches that dynamic symbol."""
        code = 5381
        for byte in self.dynamic_symbols[index].name.partition("@")[0].encode("latin-1"):
            code = (code * 33 + byte) & 0xFFFFFFFF
        table = self.tag[DT_GNU_HASH]
        bucket_count, first, filter_words, shift = struct.unpack("<4I", self.read(table, 16))
        bits = self.number(table + 16 + 8 * (code // 64 & filter_words - 1), 8)
        buckets = table + 16 + 8 * filter_words
        start = self.number(buckets + 4 * (code % bucket_count), 4)
        chain = [self.number(buckets + 4 * (bucket_count + n - first), 4) for n in range(start, index + 1)]
        return bool(
            bits >> code % 64 & bits >> (code >> shift) % 64 & 1
            and 0 < start <= index
            and chain[-1] | 1 == code | 1
            and not any(link & 1 for link in chain[:-1])
        )

    def relocation_records(self) -> Iterator[tuple[int, ...]]:
        tables = [
            self.read(self.tag[start], self.tag[size])
            for start, size in ((DT_RELA, DT_RELASZ), (DT_JMPREL, DT_PLTRELSZ))
            if start in self.tag
        ]
        if not self.tags:
            tables = [self.contents(s) for s in self.loaded if s.type == SHT_RELA]
        for table in tables:
            yield from struct.iter_unpack("<QIIq", table)
        place = 0
        packed = self.read(self.tag[DT_RELR], self.tag[DT_RELRSZ]) if DT_RELR in self.tag else b""
        for (entry,) in struct.iter_unpack("<Q", packed):
            places = [place + 8 * bit for bit in range(63) if entry >> bit & 2] if entry & 1 else [entry]
            place = place + 8 * 63 if entry & 1 else entry + 8
            yield from ((at, R_X86_64_RELATIVE, 0, self.number(at, 8)) for at in places)

    @cached_property
    def relocated(self) -> dict[int, Word]:
        words: dict[int, Word] = {}
        relative_count = self.tag.get(DT_RELACOUNT, 0)
        for index, (place, kind, symbol, addend) in enumerate(self.relocation_records()):
            if index < relative_count and WORD_KINDS.get(kind) != "address":
                raise Difference(f"DT_RELACOUNT covers dynamic relocation {index}, of type {kind}")
            if kind:
                if place in words:
                    raise Difference(f"two dynamic relocations write to {place:#x}")
                name = self.dynamic_symbols[symbol].name if symbol else ""
                words[place] = Word(WORD_KINDS[kind], name, addend)
        return words

    def word(self, address: int) -> Word:
        return self.relocated.get(address) or Word(
            "address" if self.is_fixed else "number", "", self.number(address, 8, signed=True)
        )

    def plt_slot(self, entry: int) -> int:
        if self.is_aarch64:
            entry += 0 if is_adrp(self.number(entry, 4)) else 4  # a landing pad
            page = (entry & -PAGE) + adr_operand(self.number(entry, 4)) * PAGE
            return page + 8 * bits(self.number(entry + 4, 4), 10, 12)
        jump = entry + self.read(entry, 16).index(b"\xff\x25")
        return jump + 6 + self.number(jump + 2, 4, signed=True)

    def destination(self, address: int) -> Word:
        """Where a jump to the address arrives, looking through a PLT entry."""
        section = self.section_at(address)
        if section and section.name in (".plt", ".plt.got", ".plt.sec", ".iplt"):
            return self.word(self.plt_slot(address))
        return Word("address", "", address)

    @property
    def build_id(self) -> bytes:
        return self.contents_of(".note.gnu.build-id")[16:]
