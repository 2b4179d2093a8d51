"""Decodes what dyld must do to an image's pointers, from chained fixups or from the older opcode streams."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from image import LC_DYLD_CHAINED_FIXUPS, MASK64, Cursor, Fault, Image, c_string, require, signed

SELF, MAIN_PROGRAM, FLAT_LOOKUP, WEAK_LOOKUP = 0, -1, -2, -3
PTR_ARM64E, PTR_64, PTR_64_OFFSET, PTR_ARM64E_USERLAND, PTR_ARM64E_USERLAND24 = 1, 2, 6, 9, 12


class Import(NamedTuple):
    name: str
    ordinal: int
    is_optional: bool = False


class Signing(NamedTuple):
    key: int
    uses_address: bool
    discriminator: int


class Fixup(NamedTuple):
    address: int
    value: int  # The target's address as linked, or the addend of a bind
    symbol: Import | None = None
    signing: Signing | None = None
    is_lazy: bool = False


def read_fixups(image: Image) -> list[Fixup]:
    """In the order that they take effect: an older file may rebase a pointer and then bind it too."""
    if image.all(LC_DYLD_CHAINED_FIXUPS):
        fixups = list(chained_fixups(image, image.table(LC_DYLD_CHAINED_FIXUPS)))
    else:
        fixups = [Fixup(at, image.number_at(at)) for at in rebases(image)]
        require(len(set(fixups)) == len(fixups), "a pointer is rebased twice")
        fixups += binds(image, image.dyld_info(1))
        fixups += binds(image, image.dyld_info(3), is_lazy=True)
        fixups += binds(image, image.dyld_info(2), WEAK_LOOKUP)
    writable = [
        (each.address, each.address + each.file_size) for each in image.segments if each.protection & 2
    ]
    for fixup in fixups:
        is_writable = any(start <= fixup.address <= end - 8 for start, end in writable)
        require(is_writable, f"the fixup at {fixup.address:#x} is not in writable data")
    return fixups


def rebases(image: Image) -> Iterator[int]:
    cursor, address = Cursor(image.dyld_info(0)), 0
    while cursor.more() and (byte := cursor.number(1)):
        opcode, immediate = divmod(byte, 16)
        if opcode == 1:
            require(immediate == 1, "a rebase is not of a pointer")
        elif opcode == 2:
            address = image.segments[immediate].address + cursor.uleb()
        elif opcode in (3, 4):
            address = (address + (cursor.uleb() if opcode == 3 else 8 * immediate)) & MASK64
        else:
            require(5 <= opcode <= 8, f"unknown rebase opcode {byte:#x}")
            count = immediate if opcode == 5 else 1 if opcode == 7 else cursor.uleb()
            step = 8 + (cursor.uleb() if opcode >= 7 else 0)
            for _ in range(count):
                yield address
                address = (address + step) & MASK64


def binds(image: Image, stream: bytes, ordinal: int = SELF, is_lazy: bool = False) -> Iterator[Fixup]:
    cursor, name, is_optional, address, addend = Cursor(stream), "", False, 0, 0
    threaded: list[tuple[Import, int]] | None = None
    while cursor.more():
        opcode, immediate = divmod(cursor.number(1), 16)
        if opcode == 0:
            if not is_lazy:
                return
        elif opcode in (1, 2, 3):
            ordinal = immediate if opcode == 1 else cursor.uleb() if opcode == 2 else signed(immediate, 4)
        elif opcode == 4:
            name, is_optional = cursor.string(), bool(immediate & 1)
        elif opcode == 5:
            require(immediate == 1, "a bind is not of a pointer")
        elif opcode == 6:
            addend = cursor.sleb()
        elif opcode == 7:
            address = image.segments[immediate].address + cursor.uleb()
        elif opcode == 8:
            address = (address + cursor.uleb()) & MASK64
        elif opcode == 13 and immediate == 0:
            # The first form of arm64e's chains: binds only fill a table, which the chains refer to.
            cursor.uleb()
            threaded = []
        elif opcode == 13:
            yield from chain(image, address, PTR_ARM64E, threaded or [], 0x4000)
        elif opcode == 9 and threaded is not None:
            threaded.append((Import(name, ordinal, is_optional), addend))
        else:
            require(opcode <= 12, f"unknown bind opcode {opcode:#x}0")
            count = cursor.uleb() if opcode == 12 else 1
            step = 8 + (0 if opcode == 9 else 8 * immediate if opcode == 11 else cursor.uleb())
            for _ in range(count):
                yield Fixup(address, addend, Import(name, ordinal, is_optional), is_lazy=is_lazy)
                address = (address + step) & MASK64


def chained_imports(table: bytes) -> Iterator[tuple[Import, int]]:
    version, _, start, names, count, form, compression = struct.unpack_from("<7I", table)
    require(version == 0 and compression == 0 and form in (1, 2, 3), "unknown form of chained fixups")
    cursor = Cursor(table, start)
    for _ in range(count):
        size, ordinal_bits, name_shift = (8, 16, 32) if form == 3 else (4, 8, 9)
        word = cursor.number(size)
        ordinal = signed(word, ordinal_bits)
        if ordinal < -15:
            ordinal += 1 << ordinal_bits
        symbol = Import(
            c_string(table, names + (word >> name_shift)), ordinal, bool(word >> ordinal_bits & 1)
        )
        yield symbol, 0 if form == 1 else signed(cursor.number(size), 8 * size)


def chained_fixups(image: Image, table: bytes) -> Iterator[Fixup]:
    imports = list(chained_imports(table))
    starts = Cursor(table, 4).number(4)
    count = Cursor(table, starts).number(4)
    require(
        count in (len(image.segments), len(image.segments) - 1), "chains for the wrong number of segments"
    )
    for segment, offset in zip(
        image.segments, struct.unpack_from(f"<{count}I", table, starts + 4), strict=False
    ):
        if not offset:
            continue
        size, page_size, form, start, _, pages = struct.unpack_from("<IHHQIH", table, starts + offset)
        require(start == segment.address - image.base, f"the chains of {segment.name} start elsewhere")
        require(page_size in (0x1000, 0x4000) and size >= 22 + 2 * pages, "the chains' header is wrong")
        for page, at in enumerate(struct.unpack_from(f"<{pages}H", table, starts + offset + 22)):
            if at != 0xFFFF:
                yield from chain(image, segment.address + page * page_size + at, form, imports, page_size)


def chain(
    image: Image, address: int, form: int, imports: list[tuple[Import, int]], page_size: int
) -> Iterator[Fixup]:
    page, step = address // page_size, 1
    while step:
        require(address // page_size == page, f"a chain leaves its page at {address:#x}")
        fixup, step = chain_link(image, address, form, imports)
        yield fixup
        address += step


def chain_link(image: Image, address: int, form: int, imports: list[tuple[Import, int]]) -> tuple[Fixup, int]:
    """Returns the fixup, and the distance to the next."""
    word = image.number_at(address)

    def bits(start: int, count: int) -> int:
        return word >> start & (1 << count) - 1

    signing = None
    base = 0 if form in (PTR_64, PTR_ARM64E) else image.base
    if form in (PTR_64, PTR_64_OFFSET):
        step, is_bind, index, addend = 4 * bits(51, 12), bits(63, 1), bits(0, 24), bits(24, 8)
        target = base + bits(0, 36) | bits(36, 8) << 56
    elif form in (PTR_ARM64E, PTR_ARM64E_USERLAND, PTR_ARM64E_USERLAND24):
        step, is_bind, index = (
            8 * bits(51, 11),
            bits(62, 1),
            bits(0, 24 if form == PTR_ARM64E_USERLAND24 else 16),
        )
        addend, target = signed(bits(32, 19), 19), base + bits(0, 43) | bits(43, 8) << 56
        if bits(63, 1):
            signing = Signing(bits(49, 2), bool(bits(48, 1)), bits(32, 16))
            addend, target = 0, image.base + bits(0, 32)
    else:
        raise Fault(f"unknown chained pointer format {form}")
    if is_bind:
        return Fixup(address, addend + imports[index][1], imports[index][0], signing), step
    return Fixup(address, target, None, signing), step
