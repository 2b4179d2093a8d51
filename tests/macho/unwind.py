"""Finds a function's unwind rules as an unwinder would: in __unwind_info, and then in __eh_frame."""

import struct
from bisect import bisect_right
from typing import NamedTuple

from image import Cursor, Image, require, signed

MODE, HAS_LSDA, PERSONALITY = 0x0F000000, 0x40000000, 0x30000000
X86_STACK_SIZE_IN_CODE = 0x03000000


class Rules(NamedTuple):
    start: int
    how: str
    personality_slot: int
    lsda: int


class Unwinder:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.entries: list[tuple[int, int]] = []
        self.lsdas: dict[int, int] = {}
        self.personalities: tuple[int, ...] = ()
        self.frames: dict[int, Rules] = {}
        if section := image.section("__unwind_info"):
            self.read_compact(image.contents(section))
        if section := image.section("__eh_frame"):
            self.read_frames(image.contents(section), section.address)
        self.frames_by_start = {rules.start: rules for rules in self.frames.values()}

    def read_compact(self, data: bytes) -> None:
        def words(at: int, count: int) -> tuple[int, ...]:
            return struct.unpack_from(f"<{count}I", data, at)

        version, common_at, common_count, personality_at, personality_count, index_at, count = words(0, 7)
        require(version == 1, "__unwind_info has the wrong version")
        self.personalities = words(personality_at, personality_count)
        for number in range(count - 1):
            first, page, lsdas, end, _, lsdas_end = words(index_at + 12 * number, 6)
            kind, at, length, own_at, own_count = struct.unpack_from("<I4H", data, page)
            if kind == 2:
                entries = [
                    (pair[0], pair[1]) for pair in (words(page + at + 8 * i, 2) for i in range(length))
                ]
            else:
                require(kind == 3, "a page of __unwind_info is of an unknown kind")
                encodings = words(common_at, common_count) + words(page + own_at, own_count)
                entries = [(first + word % 2**24, encodings[word >> 24]) for word in words(page + at, length)]
            require(entries[0][0] == first and entries[-1][0] <= end, "a page of __unwind_info is misindexed")
            self.entries += entries
            pairs = list(struct.iter_unpack("<2I", data[lsdas:lsdas_end]))
            require(pairs == sorted(pairs) and all(first <= f < end for f, _ in pairs), "misindexed LSDAs")
            self.lsdas.update(pairs)
        self.entries.append((words(index_at + 12 * (count - 1), 1)[0], 0))
        starts = [start for start, _ in self.entries]
        require(starts == sorted(starts), "__unwind_info is out of order")

    def read_frames(self, data: bytes, address: int) -> None:
        cursor = Cursor(data)
        common: dict[int, tuple[str, dict[str, int], int]] = {}

        def pointer(encoding: int) -> int:
            require(encoding & 0x70 == 0x10, "a pointer in __eh_frame is not relative")
            place, size = address + cursor.at, 4 if encoding & 7 == 3 else 8
            distance = signed(cursor.number(size), 8 * size)
            return place + distance if distance else 0

        def program(end: int) -> str:
            return data[cursor.at : end].rstrip(b"\0").hex()

        while cursor.more() and (length := cursor.number(4)):
            start, end = cursor.at - 4, cursor.at + length
            if back := cursor.number(4):
                require(start + 4 - back in common, "an FDE has no CIE")
                how, encodings, personality = common[start + 4 - back]
                function, size = pointer(encodings["R"]), cursor.number(4 if encodings["R"] & 7 == 3 else 8)
                lsda = pointer(encodings["L"]) if cursor.uleb() else 0
                self.frames[start] = Rules(function, f"{how} {size} bytes {program(end)}", personality, lsda)
            else:
                _, augmentation = cursor.number(1), cursor.string()
                factors = (cursor.uleb(), cursor.sleb(), cursor.uleb())
                cursor.uleb()
                encodings, personality = {}, 0
                for letter in augmentation:
                    encodings[letter] = cursor.number(1) if letter in "PLR" else 0
                    if letter == "P":
                        personality = pointer(encodings[letter])
                common[start] = (f"DWARF {augmentation} {factors} {program(end)}", encodings, personality)
            cursor.at = end

    def rules(self, function: int) -> Rules | None:
        base, is_x86 = self.image.base, self.image.arch == "x86_64"
        index = bisect_right(self.entries, function - base, key=lambda entry: entry[0])
        start, encoding = self.entries[index - 1] if index else (0, 0)
        if encoding & MODE == (0x04000000 if is_x86 else 0x03000000):
            # An offset of zero leaves the unwinder to search.
            if hint := encoding & 0xFFFFFF:
                require(hint in self.frames, f"the unwind entry of {function:#x} points at no FDE")
                return self.frames[hint]
            return self.frames_by_start.get(base + start)
        if not encoding & MODE:
            return self.frames_by_start.get(function)
        # Neighbours may share an entry, unless something is measured from the function's start.
        needs_start = encoding & HAS_LSDA or (is_x86 and encoding & MODE == X86_STACK_SIZE_IN_CODE)
        number = (encoding & PERSONALITY) >> 28
        return Rules(
            base + start if needs_start else function,
            f"compact {encoding & 0x0FFFFFFF:#010x}",
            base + self.personalities[number - 1] if number else 0,
            base + self.lsdas[start] if encoding & HAS_LSDA else 0,
        )
