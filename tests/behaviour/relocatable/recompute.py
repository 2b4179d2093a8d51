"""Checks the records that --emit-relocs left in a linked x86 file against the bytes that they describe.

Prints how many records of each type it checked. With RELA every direct record must give its field's
value. With REL the addends are gone, so the field must lead into the section that the record names.
"""

import collections
import struct
import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
is_64, is_i386 = data[4] == 2, data[18] == 3
Section = collections.namedtuple("Section", "name type flags address offset size link info alignment entry")
table = struct.unpack_from("<Q" if is_64 else "<I", data, 40 if is_64 else 32)[0]
size, count = struct.unpack_from("<HH", data, 58 if is_64 else 46)
layout = "<IIQQQQIIQQ" if is_64 else "<10I"
sections = [Section(*struct.unpack_from(layout, data, table + i * size)) for i in range(count)]
SYMTAB, RELA, REL, ALLOC, TLS, IFUNC, RESERVED = 2, 4, 9, 2, 0x400, 10, 0xFF00


def entries(section: Section, form: str) -> list[tuple[int, ...]]:
    return list(struct.iter_unpack(form, data[section.offset : section.offset + section.size]))


symtab = next(s for s in sections if s.type == SYMTAB)
if is_64:
    symbols = [(info & 15, index, value) for _, info, _, index, value, _ in entries(symtab, "<IBBHQQ")]
else:
    symbols = [(info & 15, index, value) for _, value, _, info, _, index in entries(symtab, "<IIIBBH")]
if not is_i386:
    kinds = {
        1: ("address", 8),
        10: ("address", 4),
        11: ("address", 4),
        2: ("distance", 4),
        4: ("distance", 4),
    }
    kinds |= {23: ("thread", 4), 9: ("entry", 4), 22: ("entry", 4), 41: ("entry", 4), 42: ("entry", 4)}
else:
    kinds = {1: ("address", 4), 2: ("distance", 4), 4: ("distance", 4), 17: ("thread", 4)}

template = [s for s in sections if s.flags & TLS]
tls_size = max((s.address + s.size - template[0].address for s in template), default=0)
tls_size += -tls_size % max((s.alignment for s in template), default=1)
checked: collections.Counter[str] = collections.Counter()


def check(target: Section, place: int, number: int, kind: str, width: int, addend: int | None) -> None:
    symbol_type, home, value = symbols[number]
    start = target.offset + place - target.address
    assert target.offset <= start <= target.offset + target.size - width, f"{place:#x} is outside its section"
    field = int.from_bytes(data[start : start + width], "little", signed=True)
    reached = field + {"address": 0, "distance": place, "entry": place, "thread": tls_size}[kind]
    if kind == "entry":
        homes = [s for s in sections if s.address <= reached + 4 < s.address + s.size and s.flags & ALLOC]
        assert data[start - 2] != 0x8D, f"{place:#x}: a lea is said to load from the GOT"
        assert homes and homes[0].entry == 8, f"{place:#x} does not lead to the GOT"
    elif not 0 < home < RESERVED or symbol_type == IFUNC:
        return
    elif addend is not None:
        assert (reached - value - addend) % 256**width == 0, (
            f"{place:#x} holds {reached:#x}, not {value + addend:#x}"
        )
    elif kind == "thread":
        assert reached == value, f"{place:#x} holds the thread offset {reached}, not {value}"
    else:
        assert -4 <= reached - sections[home].address <= sections[home].size, (
            f"{place:#x} leads to {reached:#x}"
        )
    checked[kind if target.flags & ALLOC else "debug"] += 1


for section in sections:
    if section.type not in (RELA, REL) or section.flags & ALLOC:
        continue
    assert sections[section.link] == symtab
    for place, info, *addend in entries(section, "<QQq" if is_64 else "<II" if is_i386 else "<IIi"):
        number, reloc_type = divmod(info, 2**32 if is_64 else 2**8)
        if reloc_type in kinds:
            check(sections[section.info], place, number, *kinds[reloc_type], addend[0] if addend else None)
for kind, total in sorted(checked.items()):
    print(kind, total)
