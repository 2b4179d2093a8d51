"""Compares .eh_frame, its index and the exception tables."""

import struct
from bisect import bisect_right
from typing import NamedTuple

from .elf import PT_GNU_EH_FRAME, Difference, Image
from .pairing import Pairing

OMITTED, PC_RELATIVE, INDIRECT = 0xFF, 0x10, 0x80
POINTER_SIZES = {0x0: 8, 0x3: 4, 0x4: 8, 0xB: 4, 0xC: 8}


class Cursor:
    def __init__(self, image: Image, address: int) -> None:
        self.image, self.address = image, address

    def number(self, size: int, signed: bool = False) -> int:
        self.address += size
        return self.image.number(self.address - size, size, signed)

    def leb128(self) -> int:
        byte = self.number(1)
        return byte & 0x7F | self.leb128() << 7 if byte & 0x80 else byte

    def pointer(self, encoding: int) -> int:
        place = self.address
        value = self.number(POINTER_SIZES[encoding & 15], signed=True)
        return value + place if value and encoding & PC_RELATIVE else value

    def instructions(self, end: int) -> bytes:
        return self.image.read(self.address, end - self.address).rstrip(b"\0")


class Cie(NamedTuple):
    rules: tuple[object, ...]
    encodings: dict[str, int]
    personality: int


class Fde(NamedTuple):
    start: int
    size: int
    address: int
    cie: Cie
    instructions: bytes
    handlers: int


def read_cie(cursor: Cursor, end: int) -> Cie:
    cursor.number(1)
    augmentation = cursor.image.string(cursor.address).decode()
    cursor.address += len(augmentation) + 1
    factors = cursor.leb128(), cursor.leb128(), cursor.leb128()
    encodings, personality = {}, 0
    for letter in augmentation:
        if letter == "z":
            cursor.leb128()
        elif letter in "LPR":
            encodings[letter] = cursor.number(1)
        if letter == "P":
            personality = cursor.pointer(encodings["P"])
    return Cie((augmentation, factors, cursor.instructions(end)), encodings, personality)


def read_frames(image: Image) -> list[Fde]:
    """Walks the chain as an unwinder without an index does, so a gap that is no record ends or derails it."""
    section = image.named.get(".eh_frame")
    address, limit = (section.address, section.address + section.size) if section else (0, 0)
    cies: dict[int, Cie] = {}
    frames = []
    while address < limit and (length := image.number(address, 4)):
        cursor, end = Cursor(image, address + 8), address + 4 + length
        back = image.number(address + 4, 4)
        if end > limit or (back and address + 4 - back not in cies):
            raise Difference(f".eh_frame has no valid record at {address:#x}")
        if back:
            cie = cies[address + 4 - back]
            encoding = cie.encodings.get("R", 0)
            start, size = cursor.pointer(encoding), cursor.pointer(encoding & 15)
            extra = cursor.leb128() if cie.encodings else 0
            handlers = cursor.pointer(cie.encodings["L"]) if extra else 0
            frames.append(Fde(start, size, address, cie, cursor.instructions(end), handlers))
        else:
            cies[address] = read_cie(cursor, end)
        address = end
    return frames


def read_index(image: Image) -> list[tuple[int, int]]:
    """The start of each function and the address of its FDE."""
    segment = image.segment(PT_GNU_EH_FRAME)
    if not segment:
        return []
    base = segment.address
    table = struct.iter_unpack("<ii", image.read(base + 12, 8 * image.number(base + 8, 4)))
    index = [(base + start, base + record) for start, record in table]
    if [start for start, _ in index] != sorted(start for start, _ in index):
        raise Difference(".eh_frame_hdr is not sorted")
    return index


def call_sites(image: Image, address: int) -> bytes:
    """The head of an exception table, up to its actions."""
    cursor = Cursor(image, address + 1)
    if cursor.number(1) != OMITTED:
        cursor.leb128()
    cursor.number(1)
    size = cursor.leb128()
    return image.read(address, cursor.address + size - address)


def same_frame(pairing: Pairing, full: Fde, relinked: Fde) -> bool:
    if (full.size, full.instructions, full.cie[:2]) != (
        relinked.size,
        relinked.instructions,
        relinked.cie[:2],
    ):
        return False
    routines = full.cie.personality, relinked.cie.personality
    if full.cie.encodings.get("P", 0) & INDIRECT:
        if not pairing.same_word(pairing.full.word(routines[0]), pairing.relinked.word(routines[1])):
            return False
    elif not pairing.same_address(*routines):
        return False
    if not full.handlers or not relinked.handlers:
        return full.handlers == relinked.handlers
    return call_sites(pairing.full, full.handlers) == call_sites(pairing.relinked, relinked.handlers)


def compare_unwinding(pairing: Pairing) -> None:
    frames = read_frames(pairing.relinked)
    unpaired = {frame.address: frame for frame in frames}
    by_start = {frame.start: frame for frame in frames if frame.size}
    index = read_index(pairing.relinked)
    starts = [start for start, _ in index]
    has_index = pairing.full.segment(PT_GNU_EH_FRAME)
    for full in read_frames(pairing.full):
        # Assembly may start its record in the padding before a function.
        piece = pairing.piece_at(full.start + full.size - 1) or pairing.piece_at(full.start)
        if not piece or not full.size:
            continue
        frame = by_start.get(full.start - piece.full + piece.relinked)
        if not frame or not same_frame(pairing, full, frame):
            raise Difference(f"the unwinding of {piece.name} is {frame}, not {full}")
        unpaired.pop(frame.address, None)
        last = bisect_right(starts, frame.start + frame.size - 1)
        if has_index and index[last - 1 : last] != [(frame.start, frame.address)]:
            raise Difference(f".eh_frame_hdr does not lead to the FDE of {piece.name}")
    for frame in unpaired.values():
        if piece := pairing.claimed(frame.start, frame.size):
            raise Difference(f"a stale FDE at {frame.address:#x} claims {piece.name}")
