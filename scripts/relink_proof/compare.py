"""Whether a relinked output is the program that a full link makes.

It may hold more, such as code that became garbage, but never less. Nothing stale may overlap what is live.
"""

import struct
from bisect import bisect_left
from itertools import pairwise

from .aarch64 import INSTRUCTIONS, compare_errata, mask_instructions
from .debug import compare_debug_information
from .elf import (
    DT_GNU_HASH,
    PT_GNU_STACK,
    SHF_EXECINSTR,
    SHF_WRITE,
    SHN_ABS,
    STT_TLS,
    Difference,
    Image,
)
from .pairing import FIELDS, Pairing, Piece, is_placed
from .unwinding import compare_unwinding

# Tables that are walked from end to end, with the dynamic tags of their address and size.
ARRAYS = {".preinit_array": (32, 33), ".init_array": (25, 27), ".fini_array": (26, 28)}
FLAG_TAGS = {"DT_FLAGS": 30, "DT_FLAGS_1": 0x6FFFFFFB}
PROCESSOR_TAGS = {0x70000001, 0x70000003, 0x70000005}  # AArch64's BTI_PLT, PAC_PLT and VARIANT_PCS


def compare_piece(pairing: Pairing, piece: Piece) -> None:
    full, relinked = pairing.full, pairing.relinked
    expected = full.read(piece.full, piece.size)
    masked = bytearray(relinked.read(piece.relinked, piece.size))
    sites = pairing.sites.within(piece.full, piece.size)
    if instructions := [site for site in sites if site.type in INSTRUCTIONS]:
        mask_instructions(pairing, piece, instructions, masked)
    for site in (site for site in sites if site.type not in INSTRUCTIONS):
        at = site.place - piece.full
        end = at + FIELDS[site.type][0]
        if not pairing.same_field(site, piece.relinked + at):
            if not pairing.loads_same_address(site, piece.relinked + at):
                raise pairing.wrong_target(piece, site)
            at -= 2
        masked[at:end] = expected[at:end]
    if masked != expected:
        at = next((n for n, byte in enumerate(masked) if byte != expected[n]), len(masked))
        raise Difference(
            f"{piece.name}+{at:#x} differs, at {piece.relinked + at:#x} (in full, {piece.full + at:#x})"
        )


def compare_pieces(pairing: Pairing) -> None:
    full, relinked = pairing.full, pairing.relinked
    for piece in pairing.pieces:
        if full.protection(piece.full, piece.size) != relinked.protection(piece.relinked, piece.size):
            raise Difference(f"{piece.name} is in memory with other permissions")
        compare_piece(pairing, piece)
    for pieces in (pairing.relinked_pieces, sorted(pairing.thread_locals, key=lambda piece: piece.relinked)):
        for one, other in pairwise(piece for piece in pieces if piece.size):
            if (
                one.relinked + one.size > other.relinked
                and one.relinked - one.full != other.relinked - other.full
            ):
                raise Difference(f"{one.name} and {other.name} overlap")
    paired = set(pairing.twins.values())
    for symbol in relinked.symbols:
        is_extra = symbol not in paired and is_placed(symbol) and symbol.section != SHN_ABS
        if is_extra and symbol.type != STT_TLS and (live := pairing.claimed(symbol.value, symbol.size)):
            # Equal constants may have been merged.
            section = relinked.sections[symbol.section]
            if section.flags & (SHF_WRITE | SHF_EXECINSTR) or (symbol.value, symbol.size) != (
                live.relinked,
                live.size,
            ):
                raise Difference(f"the stale symbol {symbol.name} claims {live.name}")


def compare_dynamic_relocations(pairing: Pairing) -> None:
    """Fields were compared with their pieces. This finds relocations that write where no field is."""
    expected = set()
    for place, word in pairing.full.relocated.items():
        if piece := pairing.piece_at(place):
            twin = place - piece.full + piece.relinked
            expected.add(twin)
            if word.kind == "copy" and pairing.relinked.word(twin).kind != "copy":
                raise Difference(f"{piece.name} has no copy relocation")
    for place in pairing.relinked.relocated.keys() - expected:
        # A copy that is no longer used may be smaller than a word.
        size = 1 if pairing.relinked.relocated[place].kind == "copy" else 8
        if piece := pairing.claimed(place, size):
            raise Difference(f"a stale dynamic relocation writes to {piece.name}, at {place:#x}")


def compare_jump_tables(pairing: Pairing) -> None:
    """An entry is an address, or a distance from the table's start. A table serves one function."""
    full, relinked = pairing.full, pairing.relinked
    starts = {start for start, _ in pairing.jump_tables}
    for start, twin in sorted(pairing.jump_tables):
        at, function = 0, None
        for site in pairing.sites.all[bisect_left(pairing.sites.places, start) :]:
            size, holds = FIELDS[site.type]
            bases = (start, twin) if holds == "distance" else (0, 0)
            target = bases[0] + full.number(start + at, size, signed=True)
            function = function or pairing.piece_at(target)
            if (
                site.place != start + at
                or (at and site.place in starts)
                or pairing.piece_at(target) != function
            ):
                break
            if not pairing.same_address(target, bases[1] + relinked.number(twin + at, size, signed=True)):
                raise Difference(f"the jump table at {twin:#x} (in full, {start:#x}) differs at +{at:#x}")
            at += size


def compare_thread_locals(pairing: Pairing) -> None:
    full, relinked = pairing.full.tls, pairing.relinked.tls
    for piece in pairing.thread_locals:
        if not full or not relinked or piece.relinked + piece.size > relinked.size:
            raise Difference(f"{piece.name} is outside the TLS segment")
        if piece.full < full.file_size and piece.relinked + piece.size <= relinked.file_size:
            compare_piece(
                pairing,
                piece._replace(full=full.address + piece.full, relinked=relinked.address + piece.relinked),
            )
        elif any(pairing.full.read(full.address, full.file_size)[piece.full :][: piece.size]) or any(
            pairing.relinked.read(relinked.address, relinked.file_size)[piece.relinked :][: piece.size]
        ):
            raise Difference(f"{piece.name} starts with another value")
    if full and relinked and relinked.alignment < full.alignment:
        raise Difference("the TLS segment is less aligned")


def compare_arrays(pairing: Pairing) -> None:
    """Constructors, and sections between __start_ and __stop_ symbols, keep their order, with no gaps."""
    full, relinked = pairing.full, pairing.relinked
    bounds = {full.symbols[index].name: twin.value for index, twin in pairing.twins.items()}
    for name, section in full.named.items():
        if name in ARRAYS and full.tags:
            start, size = (relinked.tag.get(tag, 0) for tag in ARRAYS[name])
        else:
            first, last = f"__start_{name}", f"__stop_{name}"
            if name in ARRAYS:
                first, last = f"__{name[1:]}_start", f"__{name[1:]}_end"
            if first not in bounds or last not in bounds:
                continue
            start, size = bounds[first], bounds[last] - bounds[first]
        if size != section.size:
            raise Difference(f"{name} has {size} bytes, not {section.size}")
        compare_piece(pairing, Piece(name, section.address, start, size))


def compare_dynamic_symbols(pairing: Pairing) -> None:
    full, relinked = pairing.full, pairing.relinked
    indices = {symbol.name: index for index, symbol in enumerate(relinked.dynamic_symbols) if symbol.name}
    if len(indices) != sum(bool(symbol.name) for symbol in relinked.dynamic_symbols):
        raise Difference("a dynamic symbol is listed twice")
    placed = {(symbol.name.partition("@")[0], symbol.value) for symbol in relinked.symbols}
    for symbol in full.dynamic_symbols[1:]:
        index = indices.pop(symbol.name, 0)
        twin = relinked.dynamic_symbols[index]
        is_findable = bool(symbol.section or symbol.value)
        if not index or bool(twin.section) != bool(symbol.section):
            raise Difference(f"the dynamic symbols lack {symbol}")
        if not is_findable:
            continue
        same = pairing.same_tls_offset if symbol.type == STT_TLS else pairing.same_address
        is_marker = (symbol.name.partition("@")[0], twin.value) in placed and not symbol.size
        if twin[2:5] != symbol[2:5] or not (is_marker or same(symbol.value, twin.value)):
            raise Difference(f"a dynamic symbol is {twin}, not {symbol}")
        if DT_GNU_HASH in full.tag and not relinked.finds_by_hash(index):
            raise Difference(f".gnu.hash does not lead to {symbol.name}")
    for name, index in indices.items():
        extra = relinked.dynamic_symbols[index]
        is_copy = extra.value in relinked.relocated
        if extra.section and not is_copy and (name.partition("@")[0], extra.value) not in placed:
            raise Difference(f"the stale dynamic symbol {name} is still exported")


def compare_headers(pairing: Pairing) -> None:
    full, relinked = pairing.full, pairing.relinked
    imported_from = {symbol.name.rpartition(" of ")[2].encode() for symbol in relinked.dynamic_symbols}
    for_garbage = imported_from - set(full.needed)
    if [name for name in relinked.needed if name not in for_garbage] != full.needed:
        raise Difference(f"the needed libraries are {relinked.needed}, not {full.needed}")
    for name, tag in FLAG_TAGS.items():
        if full.tag.get(tag, 0) & ~relinked.tag.get(tag, 0):
            raise Difference(f"{name} lacks a flag")
    if lacking := PROCESSOR_TAGS & full.tag.keys() - relinked.tag.keys():
        raise Difference(f"there is no dynamic tag {min(lacking):#x}")
    if full.contents_of(".note.gnu.property") != relinked.contents_of(".note.gnu.property"):
        raise Difference("the program's properties differ")
    if full.segment(PT_GNU_STACK) != relinked.segment(PT_GNU_STACK):
        raise Difference("PT_GNU_STACK differs")
    if missing := {segment.type for segment in full.segments} - {
        segment.type for segment in relinked.segments
    }:
        raise Difference(f"there is no segment of type {min(missing):#x}")
    if not pairing.same_address(full.entry, relinked.entry):
        raise Difference("the entry point differs")


def compare(relinked: bytes, full: bytes) -> None:
    """Raises Difference. The full link must have been made with --emit-relocs."""
    try:
        pairing = Pairing(Image(relinked), Image(full))
        compare_headers(pairing)
        if pairing.full.is_aarch64:
            compare_errata(pairing)
        compare_pieces(pairing)
        compare_dynamic_relocations(pairing)
        compare_jump_tables(pairing)
        compare_thread_locals(pairing)
        compare_arrays(pairing)
        compare_dynamic_symbols(pairing)
        compare_unwinding(pairing)
        compare_debug_information(pairing)
    except (LookupError, ValueError, struct.error) as error:
        raise Difference(f"an output cannot be read: {error!r}") from error
