"""Compares debug information, line tables included, unit by unit.

A linker changes only the relocated fields of a unit. So each unit of the full link must have a twin with
the same other bytes, whose fields lead to the same strings, code and units. What is left over in the
relinked output must be a well-formed chain that claims no live address.
"""

import re
import struct
from bisect import bisect_right
from collections import Counter
from itertools import takewhile

from .elf import Difference, Image, number_at, string_at
from .pairing import FIELDS, Pairing, Site, Sites

CHAINS = (
    ".debug_info",
    ".debug_line",
    ".debug_aranges",
    ".debug_rnglists",
    ".debug_loclists",
    ".debug_addr",
    ".debug_str_offsets",
)
STRINGS = (".debug_str", ".debug_line_str")
START_ADDRESSES_ONLY = (".debug_line", ".debug_aranges")
SET_ADDRESS = re.compile(rb"\x00\x09\x02(.{8})", re.DOTALL)
ARANGES_HEADER = 16
# The producer, name and folder of a compilation unit are among its first fields.
NAMING_FIELDS = 4


def is_dwarf5(unit: bytes) -> bool:
    return number_at(unit, 4, 2) == 5


def has_entries(unit: bytes) -> bool:
    return bool(number_at(unit, 12 if is_dwarf5(unit) else 11, 1))


def line_program(unit: bytes) -> bytes:
    header_length = 8 if is_dwarf5(unit) else 6
    return unit[header_length + 4 + number_at(unit, header_length, 4) :]


def address_ranges(unit: bytes) -> list[tuple[int, ...]]:
    return list(takewhile(any, struct.iter_unpack("<QQ", unit[ARANGES_HEADER : len(unit) & -16])))


class DebugSections:
    def __init__(self, image: Image) -> None:
        self.data = {name: image.contents_of(name) for name in image.named if name.startswith(".debug_")}
        self.units = {name: self.read_chain(name) for name in CHAINS}

    def read_chain(self, name: str) -> dict[int, bytes]:
        data, units, offset = self.data.get(name, b""), {}, 0
        while offset < len(data):
            end = offset + 4 + number_at(data, offset, 4)
            if not offset + 6 <= end <= len(data) or not 2 <= number_at(data, offset + 4, 2) <= 5:
                raise Difference(f"{name} has no valid unit at {offset:#x}")
            units[offset] = data[offset:end]
            offset = end
        return units


class DebugComparison:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing
        self.full, self.relinked = DebugSections(pairing.full), DebugSections(pairing.relinked)
        self.sites = {name: Sites([pairing.full.contents_of(f".rela{name}")], left_out=()) for name in CHAINS}
        self.starts = {name: list(units) for name, units in self.full.units.items()}
        self.paired: dict[str, dict[int, int]] = {name: {} for name in CHAINS}
        # Any object that has a copy of an inline function may describe it, but as many must as in full.
        self.weak_claims: Counter[str] = Counter()

    def target_section(self, site: Site) -> str:
        index, sections = self.pairing.full.symbols[site.symbol].section, self.pairing.full.sections
        return sections[index].name if index < len(sections) else ""

    def same_address(self, chain: str, site: Site, full: int, relinked: int) -> bool:
        """An address may be the end of a piece. That of discarded code is a number outside every section."""
        pairing = self.pairing
        pieces = [piece for at in (full, full - 1) if (piece := pairing.piece_at(at))]
        if pieces:
            if pairing.same_target(site, full, relinked):
                return True
            weak = next((piece for piece in pieces if piece.is_weak), None)
            if weak and chain == ".debug_line":
                self.weak_claims[weak.name] += 1
            return bool(weak) and not pairing.relinked.section_at(relinked)
        claimed = pairing.claimed(relinked)
        if not claimed or pairing.full.section_at(full):
            return True
        if claimed.is_weak and chain == ".debug_line":
            self.weak_claims[claimed.name] -= 1
        return claimed.is_weak or (relinked == claimed.relinked and chain not in START_ADDRESSES_ONLY)

    def same_field(self, chain: str, site: Site, full: int, relinked: int) -> bool:
        target = self.target_section(site)
        if target in STRINGS:
            return string_at(self.full.data[target], full) == string_at(self.relinked.data[target], relinked)
        if target == ".debug_abbrev":
            end = self.full.data[target].find(b"\0\0\0", full)
            return self.relinked.data[target].startswith(self.full.data[target][full:end], relinked)
        if target in CHAINS:
            start = self.starts[target][bisect_right(self.starts[target], full) - 1]
            self.compare_unit(target, start, relinked - full + start)
            return True
        if target.startswith(".debug_"):
            return relinked < len(self.relinked.data[target])
        if FIELDS[site.type][1] == "tls offset":
            is_live = site.symbol in self.pairing.twins
            return not is_live or self.pairing.same_tls_offset(full, relinked)
        return self.same_address(chain, site, full, relinked)

    def same_plain_bytes(self, chain: str, start: int, other: bytes) -> bool:
        unit = self.full.units[chain][start]
        # A gap too small for a unit of its own may join the one before it, as zeros.
        if len(other) < len(unit) or any(other[len(unit) :]):
            return False
        masked = bytearray(unit[:4] + other[4 : len(unit)])
        for site in self.sites[chain].within(start, len(unit)):
            at = site.place - start
            end = at + FIELDS[site.type][0]
            masked[at:end] = unit[at:end]
        return masked == unit

    def compare_unit(self, chain: str, start: int, twin: int) -> None:
        if self.paired[chain].get(start) == twin:
            return
        where = f"{chain} at {twin:#x} (in full, {start:#x})"
        unit, other = self.full.units[chain][start], self.relinked.units[chain].get(twin, b"")
        if start in self.paired[chain] or not self.same_plain_bytes(chain, start, other):
            raise Difference(f"the unit of {where} differs")
        self.paired[chain][start] = twin
        for site in self.sites[chain].within(start, len(unit)):
            at, size = site.place - start, FIELDS[site.type][0]
            full, relinked = number_at(unit, at, size), number_at(other, at, size)
            if not self.same_field(chain, site, full, relinked):
                raise Difference(f"in the unit of {where}, +{at:#x} holds {relinked:#x} for {full:#x}")

    def namesakes(self, start: int) -> list[int]:
        """The relinked output's compilation units that come from the same source file."""
        unit = self.full.units[".debug_info"][start]
        names = [
            (site.place - start, section)
            for site in self.sites[".debug_info"].within(start, len(unit))[:NAMING_FIELDS]
            if (section := self.target_section(site)) in STRINGS
        ]
        wanted = [string_at(self.full.data[section], number_at(unit, at, 4)) for at, section in names]
        return [
            offset
            for offset, other in self.relinked.units[".debug_info"].items()
            if all(
                self.relinked.data[section].startswith(text + b"\0", number_at(other, at, 4))
                for (at, section), text in zip(names, wanted, strict=True)
            )
            and has_entries(other)
            and (len(names) > 1 or self.same_plain_bytes(".debug_info", start, other))
        ]

    def compare_compilation_units(self) -> None:
        units, taken, named = self.relinked.units[".debug_info"], set(), set()
        for start in self.starts[".debug_info"]:
            namesakes = self.namesakes(start)
            named.update(namesakes)
            free = (twin for twin in namesakes if twin not in taken)
            twin = next((t for t in free if self.same_plain_bytes(".debug_info", start, units[t])), None)
            if twin is None:
                raise Difference(f"no unit of .debug_info is like the full link's at {start:#x}")
            taken.add(twin)
            self.compare_unit(".debug_info", start, twin)
        if named - taken:
            raise Difference(f"a stale unit of .debug_info remains at {min(named - taken):#x}")

    def compare_address_ranges(self) -> None:
        by_owner = {
            number_at(unit, 6, 4): offset
            for offset, unit in self.relinked.units[".debug_aranges"].items()
            if address_ranges(unit)
        }
        for start, unit in self.full.units[".debug_aranges"].items():
            if address_ranges(unit):
                owner = self.paired[".debug_info"][number_at(unit, 6, 4)]
                self.compare_unit(".debug_aranges", start, by_owner.get(owner, -1))

    def leftovers(self, chain: str) -> list[tuple[int, bytes]]:
        taken = set(self.paired[chain].values())
        return [(offset, unit) for offset, unit in self.relinked.units[chain].items() if offset not in taken]

    def check_leftovers(self) -> None:
        for offset, unit in self.leftovers(".debug_line"):
            for address in SET_ADDRESS.findall(line_program(unit)):
                if piece := self.pairing.claimed(number_at(address, 0, 8)):
                    if not piece.is_weak:
                        raise Difference(f"a stale unit of .debug_line at {offset:#x} claims {piece.name}")
                    self.weak_claims[piece.name] -= 1
        for offset, unit in self.leftovers(".debug_aranges"):
            for address, size in address_ranges(unit):
                if address > 1 and (piece := self.pairing.claimed(address, size)) and not piece.is_weak:
                    raise Difference(f"a stale unit of .debug_aranges at {offset:#x} claims {piece.name}")
        for name, missing in self.weak_claims.items():
            if missing:
                raise Difference(
                    f"{name} is in {'fewer' if missing > 0 else 'more'} line tables than in full"
                )


def compare_debug_information(pairing: Pairing) -> None:
    comparison = DebugComparison(pairing)
    comparison.compare_compilation_units()
    comparison.compare_address_ranges()
    comparison.check_leftovers()
