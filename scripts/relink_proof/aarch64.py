"""AArch64's instructions, which hold an address in parts, and which a linker may rewrite or move.

--emit-relocs keeps the full link from relaxing, so the relinked output is first put back into that form.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .elf import PAGE, SHF_EXECINSTR, Difference, Image, adr_operand, bits, is_adrp
from .pairing import Pairing, Piece, Site

NOP, BRANCH, ADR, ADRP, ADD, LOAD = 0xD503201F, 0x14000000, 0x10000000, 0x90000000, 0x91000000, 0xF9400000
IMMEDIATE_OPCODE, OPERAND_12, ADR_OPERAND, REGISTER = 0xFFC00000, 0x3FFC00, 0x60FFFFE0, 31
R_AARCH64_ADD_ABS_LO12_NC = 277


class Form(NamedTuple):
    """Where an instruction has its operand, and which part of a number that is."""

    part: str
    first_bit: int
    width: int
    scale: int = 0


PAGE_OF, NEAR = Form("page", 0, 0), Form("near", 0, 0)
LOW = [Form("low", 10, 12, scale) for scale in range(5)]
DISTANCE_26, DISTANCE_19, DISTANCE_14 = (Form("near", *field, 2) for field in ((0, 26), (5, 19), (5, 14)))
MOVE = [Form(f"move {n}", 5, 16, 16 * n) for n in range(4)]

# By relocation type: what the number is, and the instruction's share of it.
INSTRUCTIONS = {
    **{kind: ("address", MOVE[n]) for kind, n in ((264, 0), (266, 1), (268, 2), (269, 3))},
    273: ("address", DISTANCE_19),
    274: ("address", NEAR),
    275: ("address", PAGE_OF),
    R_AARCH64_ADD_ABS_LO12_NC: ("address", LOW[0]),
    **{kind: ("address", LOW[scale]) for scale, kind in enumerate((278, 284, 285, 286, 299))},
    279: ("address", DISTANCE_14),
    280: ("address", DISTANCE_19),
    282: ("address", DISTANCE_26),
    283: ("address", DISTANCE_26),
    309: ("slot", DISTANCE_19),
    311: ("slot", PAGE_OF),
    312: ("slot", LOW[3]),
    313: ("slot", Form("in got", 10, 12, 3)),
    513: ("tls pair", PAGE_OF),
    514: ("tls pair", LOW[0]),
    541: ("thread slot", PAGE_OF),
    542: ("thread slot", LOW[3]),
    543: ("thread slot", DISTANCE_19),
    545: ("thread offset", MOVE[1]),
    548: ("thread offset", MOVE[0]),
    549: ("thread offset", Form("page", 10, 12, 12)),
    550: ("thread offset", LOW[0]),
    551: ("thread offset", LOW[0]),
    560: ("slot", DISTANCE_19),
    561: ("slot", NEAR),
    562: ("slot", PAGE_OF),
    563: ("slot", LOW[3]),
    564: ("slot", LOW[0]),
}


def words_of(code: bytes | bytearray) -> list[int]:
    return [word for (word,) in struct.iter_unpack("<I", code[: len(code) & -4])]


def branch_target(address: int, word: int) -> int | None:
    return address + 4 * bits(word, 0, 26, signed=True) if word & 0xFC000000 == BRANCH else None


def erratic_places(image: Image) -> Iterator[int]:
    """Erratum 843419: ADRP at a page's end, a store or a load of another register, and a use of the page."""
    for section in image.loaded:
        ends = range((section.address | PAGE - 1) + 1, section.address + section.size, PAGE)
        for place in (end - back for end in ends for back in (8, 4) if section.flags & SHF_EXECINSTR):
            first, second, *rest = words_of(image.read(place, 16))
            if not is_adrp(first) or second & 0x3B000000 != 0x39000000 or not (first ^ second) & REGISTER:
                continue
            for word in rest:
                if word & 0x3B000000 == 0x39000000 and bits(word, 5, 5) == first & REGISTER:
                    yield place
                if word & 0x1C000000 == BRANCH:
                    break


def undo_veneers(image: Image) -> None:
    """Puts each instruction that was moved for an erratum back in its place."""
    memory = bytearray(image.memory)
    for veneer in (symbol.value for symbol in image.symbols if symbol.name == "__erratum_veneer"):
        after = branch_target(veneer + 4, image.number(veneer + 4, 4))
        if after and branch_target(after - 4, image.number(after - 4, 4)) == veneer:
            memory[after - 4 - image.base : after - image.base] = image.read(veneer, 4)
    image.memory = bytes(memory)


def compare_errata(pairing: Pairing) -> None:
    """Compilers ask for the fix, so a full link with no such sequence is taken to have had it."""
    if not any(erratic_places(pairing.full)):
        for place in erratic_places(pairing.relinked):
            if piece := pairing.claimed(place):
                raise Difference(f"{piece.name} has the sequence of erratum 843419 at {place:#x}")
    undo_veneers(pairing.full)
    undo_veneers(pairing.relinked)


def operand(image: Image, form: Form, place: int, word: int) -> int:
    if form == PAGE_OF:
        return (place & -PAGE) + adr_operand(word) * PAGE
    if form == NEAR:
        return place + adr_operand(word)
    number = bits(word, form.first_bit, form.width, signed=form.part == "near") << form.scale
    if form.part == "in got":
        return number + (image.named[".got"].address & -PAGE)
    return number + place if form.part == "near" else number


def undo_adr(words: list[int], index: int, place: int) -> None:
    """NOP and ADR become ADRP and ADD."""
    if words[index - 1] != NOP or words[index] & ~ADR_OPERAND & ~REGISTER != ADR:
        return
    target, register = place + adr_operand(words[index]), words[index] & REGISTER
    pages = target // PAGE - (place - 4) // PAGE
    words[index - 1] = ADRP | bits(pages, 0, 2) << 29 | bits(pages, 2, 19) << 5 | register
    words[index] = ADD | target % PAGE << 10 | register << 5 | register


class Reference(NamedTuple):
    """All that one function's instructions say of one number."""

    site: Site
    holds: str
    full: dict[str, int]
    relinked: dict[str, int]


def same_number(pairing: Pairing, reference: Reference, bypasses_got: bool) -> bool:
    site, holds = reference.site, reference.holds
    full, relinked = sum(reference.full.values()), sum(reference.relinked.values())
    if reference.full.keys() in ({"page"}, {"low"}) and holds != "thread offset":
        # Half of an address. The GOT's page is checked here, and anything else is dead code.
        is_got = pairing.full.symbols[site.symbol].name == "_GLOBAL_OFFSET_TABLE_"
        return not is_got or relinked == pairing.relinked.named[".got"].address & -PAGE
    if bypasses_got:
        word = pairing.full.word(full)
        return word.kind == "address" and pairing.same_target(site, word.number, relinked)
    if holds == "thread offset":
        return pairing.same_thread_offset(full, relinked) or not pairing.full.symbols[site.symbol].section
    if holds != "address":
        return pairing.same_slot(site, holds, full, relinked)
    if pairing.same_target(site, full, relinked):
        return True
    # A constant that is loaded has the size of the access.
    size = 1 << INSTRUCTIONS[site.type][1].scale
    is_constant = site.symbol not in pairing.twins and not pairing.piece_at(full) and "low" in reference.full
    return is_constant and size > 1 and pairing.full.read(full, size) == pairing.relinked.read(relinked, size)


def mask_instructions(pairing: Pairing, piece: Piece, sites: list[Site], masked: bytearray) -> None:
    """Gives the relinked bytes the full link's operands, once these are seen to mean the same."""
    expected, words = words_of(pairing.full.read(piece.full, piece.size)), words_of(masked)
    shift = piece.relinked - piece.full
    for site in sites:
        if site.type == R_AARCH64_ADD_ABS_LO12_NC:
            undo_adr(words, (site.place - piece.full) // 4, site.place + shift)
    references: dict[tuple[int, int, str, int], Reference] = {}
    bypasses: dict[tuple[int, int, str, int], set[bool]] = defaultdict(set)
    for site in sites:
        index, (holds, form) = (site.place - piece.full) // 4, INSTRUCTIONS[site.type]
        # Halves that lost their symbol, as an undefined hidden one does, cannot be paired.
        stands_alone = form.part in ("near", "in got") or not site.symbol
        scheme = site.place if stands_alone else form.part.startswith("move")
        key, relinked_form = (site.symbol, site.addend, holds, scheme), form
        if holds == "slot" and form == LOW[3]:
            is_bypass = words[index] & IMMEDIATE_OPCODE == ADD
            bypasses[key].add(is_bypass)
            if is_bypass:
                words[index], relinked_form = words[index] & ~IMMEDIATE_OPCODE | LOAD, LOW[0]
        reference = references[key] = references.get(key, Reference(site, holds, {}, {}))._replace(site=site)
        reference.full[form.part] = operand(pairing.full, form, site.place, expected[index])
        part = operand(pairing.relinked, relinked_form, site.place + shift, words[index])
        if reference.relinked.setdefault(form.part, part) != part or len(bypasses[key]) > 1:
            raise Difference(f"{piece.name}+{4 * index:#x} disagrees with an instruction before it")
        mask = (1 << form.width) - 1 << form.first_bit if form.width else ADR_OPERAND
        struct.pack_into("<I", masked, 4 * index, words[index] & ~mask | expected[index] & mask)
    for key, reference in references.items():
        if not same_number(pairing, reference, True in bypasses[key]):
            raise pairing.wrong_target(piece, reference.site)
