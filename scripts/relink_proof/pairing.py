"""Pairs the addresses of a full link with those of a relinked output, through their symbols.

The full link is made with --emit-relocs, so it says which bytes are addresses. That stands in for a
disassembler: every other byte must be equal, and each address must lead to the same thing in both.
"""

import re
import struct
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from .elf import (
    SHF_EXECINSTR,
    SHF_WRITE,
    SHN_ABS,
    SHT_RELA,
    STB_GLOBAL,
    STB_LOCAL,
    STT_FILE,
    STT_FUNC,
    STT_SECTION,
    STT_TLS,
    Difference,
    Image,
    Symbol,
    Word,
)

R_X86_64_PC32 = 2
LEA, MOV, DIRECT_CALL, INDIRECT_CALL = b"\x8d", b"\x8b", b"\x67\xe8", b"\xff\x15"

# By relocation type: the field's size, and what it holds.
FIELDS = {
    0: (8, "address"),  # in debug information, of something that the full link discarded
    1: (8, "word"),
    R_X86_64_PC32: (4, "distance"),
    4: (4, "distance"),
    9: (4, "slot"),
    10: (4, "address"),
    11: (4, "address"),
    17: (8, "tls offset"),
    19: (4, "tls pair"),
    20: (4, "slot"),
    21: (4, "tls offset"),
    22: (4, "thread slot"),
    23: (4, "thread offset"),
    24: (8, "distance"),
    26: (4, "distance"),
    34: (4, "slot"),
    41: (4, "slot"),
    42: (4, "slot"),
    # AArch64's data. Its instructions are in aarch64.py.
    257: (8, "word"),
    258: (4, "address"),
    260: (8, "distance"),
    261: (4, "distance"),
    1029: (8, "tls offset"),
}
MARKER_TYPES = (0, 35, 569)  # NONE and TLSDESC_CALL have no field

# Code may address a little outside an object: an immediate can follow the field, and a loop can start
# an element early or stop at the end.
NEARBY = 16

TEXT = re.compile(rb"[\t\n -~]*")
SMALLEST_NUMBER = 2

# Temporary labels, mapping symbols, and thunks, which depend on the layout.
UNPAIRED = (".L", "$x", "$d", "__erratum_veneer")


class Site(NamedTuple):
    """A relocation that the full link applied."""

    place: int
    type: int
    symbol: int
    addend: int


class Sites:
    def __init__(self, tables: list[bytes], left_out: tuple[int, ...] = MARKER_TYPES) -> None:
        records = (record for table in tables for record in struct.iter_unpack("<QIIq", table))
        self.all = sorted(Site._make(record) for record in records if record[1] not in left_out)
        self.places = [site.place for site in self.all]

    def within(self, start: int, size: int) -> list[Site]:
        return self.all[bisect_left(self.places, start) : bisect_left(self.places, start + size)]


class Piece(NamedTuple):
    """A function or variable, at its address in each output."""

    name: str
    full: int
    relinked: int
    size: int
    is_weak: bool = False


def is_placed(symbol: Symbol) -> bool:
    return bool(symbol.section and symbol.name) and not (
        symbol.type in (STT_SECTION, STT_FILE) or symbol.name.startswith(UNPAIRED)
    )


def pair_symbols(relinked: Image, full: Image) -> dict[int, Symbol]:
    """For each index in the full link's symbol table, the relinked output's symbol."""
    candidates: dict[str, list[Symbol]] = defaultdict(list)
    for symbol in relinked.symbols:
        if is_placed(symbol):
            candidates[symbol.name].append(symbol)
    twins = {}
    for index, symbol in enumerate(full.symbols):
        if not is_placed(symbol):
            continue
        named = candidates[symbol.name]
        alike = [other for other in named if other[2:5] == symbol[2:5]]
        if not alike:
            raise Difference(f"the symbol table lacks {symbol}; by that name it has {named}")
        if symbol.binding != STB_LOCAL and sum(other.binding != STB_LOCAL for other in named) > 1:
            raise Difference(f"the symbol table defines {symbol.name} twice")
        twins[index] = next((other for other in alike if other.file == symbol.file), alike[0])
        named.remove(twins[index])
    return twins


class Pairing:
    def __init__(self, relinked: Image, full: Image) -> None:
        self.relinked, self.full = relinked, full
        self.twins = pair_symbols(relinked, full)
        self.thread_locals: list[Piece] = []
        self.code_labels: set[tuple[int, int]] = set()
        pieces = set()
        for index, twin in self.twins.items():
            symbol = full.symbols[index]
            if symbol.section == SHN_ABS:
                continue
            piece = Piece(symbol.name, symbol.value, twin.value, symbol.size, symbol.binding > STB_GLOBAL)
            if symbol.type == STT_TLS:
                self.thread_locals.append(piece)
            elif symbol.size:
                pieces.add(piece)
            elif symbol.type == STT_FUNC:
                self.code_labels.add((piece.full, piece.relinked))
        self.pieces = sorted(pieces, key=lambda piece: (piece.full, piece.size))
        self.starts = [piece.full for piece in self.pieces]
        self.relinked_pieces = sorted(pieces, key=lambda piece: (piece.relinked, piece.size))
        self.relinked_starts = [piece.relinked for piece in self.relinked_pieces]
        tables = [s for s in full.sections if s.type == SHT_RELA and not s.address]
        if not tables:
            raise Difference("the full link was made without --emit-relocs")
        self.sites = Sites([full.contents(table) for table in tables if full.sections[table.info].address])
        self.jump_tables: set[tuple[int, int]] = set()

    def piece_at(self, address: int) -> Piece | None:
        piece = self.pieces[bisect_right(self.starts, address) - 1]
        return piece if 0 <= address - piece.full < piece.size else None

    def claimed(self, address: int, size: int = 1) -> Piece | None:
        """A piece that lies in that range of the relinked output."""
        piece = self.relinked_pieces[bisect_left(self.relinked_starts, address + size) - 1]
        return piece if size and address - piece.size < piece.relinked < address + size else None

    def same_address(self, full: int, relinked: int) -> bool:
        piece = self.piece_at(full)
        if piece and relinked - full == piece.relinked - piece.full:
            return True
        section, other = self.full.section_at(full), self.relinked.section_at(relinked)
        if section and not piece:
            if section.flags & SHF_EXECINSTR:
                ends = self.full.destination(full), self.relinked.destination(relinked)
                if ends[0].kind != "address":
                    return self.same_word(*ends)
                starts_alike = other and self.full.read(full, 1) == self.relinked.read(relinked, 1)
                if starts_alike or (full, relinked) in self.code_labels:
                    return not self.claimed(relinked)  # start-up code whose symbols have no size
            elif not section.flags & SHF_WRITE and other and self.same_constant(full, relinked):
                return True
        first, last = bisect_left(self.starts, full), bisect_right(self.starts, full + NEARBY)
        return any(
            relinked - full == near.relinked - near.full and full <= near.full + near.size
            for near in self.pieces[max(first - 1, 0) : last]
        ) or not (full or relinked)

    def same_constant(self, full: int, relinked: int) -> bool:
        """Read-only data with no symbol, and so no size: a jump table, a string or a number."""
        if self.sites.within(full, 1):
            self.jump_tables.add((full, relinked))
            return True
        text, other = self.full.string(full), self.relinked.string(relinked)
        return text == other or (
            not TEXT.fullmatch(text) and text[:SMALLEST_NUMBER] == other[:SMALLEST_NUMBER]
        )

    def same_tls_offset(self, full: int, relinked: int) -> bool:
        return any(
            0 <= full - piece.full <= piece.size and relinked - full == piece.relinked - piece.full
            for piece in self.thread_locals
        )

    def same_thread_offset(self, full: int, relinked: int) -> bool:
        return self.same_tls_offset(full + self.full.thread_pointer, relinked + self.relinked.thread_pointer)

    def same_word(self, full: Word, relinked: Word) -> bool:
        if full[:2] != relinked[:2]:
            return False
        if full.symbol or full.kind in ("number", "module"):
            return full.number == relinked.number
        if full.kind in ("address", "ifunc"):
            return self.same_address(full.number, relinked.number)
        return self.same_tls_offset(full.number, relinked.number) or full.number == relinked.number == 0

    def same_target(self, site: Site, full: int, relinked: int, bias: int = 0) -> bool:
        """The addresses include the addend. The bias takes the field's own size out of a distance."""
        symbol, twin = self.full.symbols[site.symbol], self.twins.get(site.symbol)
        if twin and full - site.addend == symbol.value:
            return relinked - site.addend == twin.value or (
                site.addend == -bias
                and self.relinked.destination(relinked + bias) == ("address", "", twin.value)
            )
        if is_placed(symbol) or not symbol.section:
            return self.same_address(full - site.addend, relinked - site.addend)
        full, relinked = full + bias, relinked + bias
        return self.same_address(full, relinked) or (
            symbol.name.startswith(".L") and self.loads_same_constant(site, full, relinked)
        )

    def loads_same_constant(self, site: Site, full: int, relinked: int) -> bool:
        """A number can look like the start of a string, but code loads it rather than taking its address."""
        is_load = site.type == R_X86_64_PC32 and self.full.read(site.place - 2, 1) != LEA
        return is_load and self.full.read(full, SMALLEST_NUMBER) == self.relinked.read(
            relinked, SMALLEST_NUMBER
        )

    def same_slot(self, site: Site, holds: str, full_slot: int, relinked_slot: int) -> bool:
        full, relinked = self.full.word(full_slot), self.relinked.word(relinked_slot)
        if holds == "thread slot" and full_slot not in self.full.relocated:
            return full.kind == relinked.kind and self.same_thread_offset(full.number, relinked.number)
        if holds == "tls pair":
            offset, other = self.full.word(full_slot + 8), self.relinked.word(relinked_slot + 8)
            same_offset = offset == other if offset.symbol else self.same_tls_offset(offset[2], other[2])
            return full == relinked and same_offset
        if full.kind == relinked.kind == "address":
            return self.same_target(site._replace(addend=0), full.number, relinked.number)
        return self.same_word(full, relinked)

    def same_field(self, site: Site, place: int) -> bool:
        """Whether the relinked output's field at that place means what the site's does."""
        size, holds = FIELDS[site.type]
        if holds == "word":
            words = self.full.word(site.place), self.relinked.word(place)
            if words[0].kind == words[1].kind == "address":
                return self.same_target(site, words[0].number, words[1].number)
            return self.same_word(*words)
        full, relinked = self.full.number(site.place, size, True), self.relinked.number(place, size, True)
        if holds == "distance":
            return self.same_target(
                site, full + site.place, relinked + place, bias=0 if self.full.is_aarch64 else 4
            )
        if holds == "address":
            return self.same_target(site, full, relinked)
        if holds in ("thread offset", "tls offset"):
            same = self.same_thread_offset if holds == "thread offset" else self.same_tls_offset
            # The C library has weak references to thread-locals, which it does not follow when undefined.
            return same(full, relinked) or not self.full.symbols[site.symbol].section
        return self.same_slot(site, holds, full + site.place - site.addend, relinked + place - site.addend)

    def wrong_target(self, piece: Piece, site: Site) -> Difference:
        at, target = site.place - piece.full, self.full.symbols[site.symbol].name
        return Difference(
            f"{piece.name}+{at:#x}, at {piece.relinked + at:#x} (in full, {site.place:#x}), does not "
            f"lead to {target}{site.addend:+#x} (relocation type {site.type})"
        )

    def loads_same_address(self, site: Site, place: int) -> bool:
        """Code that was written when a symbol was imported or undefined may go on using its GOT slot."""
        relaxed, original = self.full.read(site.place - 2, 2), self.relinked.read(place - 2, 2)
        if site.type != R_X86_64_PC32 or site.symbol not in self.twins:
            return False
        if (relaxed, original) not in ((LEA + original[1:], MOV + relaxed[1:]), (DIRECT_CALL, INDIRECT_CALL)):
            return False
        slot = place + 4 + self.relinked.number(place, 4, signed=True)
        return self.relinked.word(slot) == ("address", "", self.twins[site.symbol].value)
