"""Describes an image with symbols in place of addresses, to compare the outputs of linkers."""

import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator

import image as macho
from fixups import Fixup, read_fixups
from image import Image, Section
from unwind import Unwinder

LOOKUPS = {0: "self", -1: "main program", -2: "flat lookup", -3: "weak lookup"}
LITERAL_SIZES = {3: 4, 4: 8, 0xE: 16}
# The entries of these have no names, and each linker has its own order.
UNORDERED_SECTIONS = {"__objc_selrefs": 8, "__objc_classrefs": 8, "__objc_superrefs": 8, "__cfstring": 32}
# Each linker has its own way with these.
OPTIONAL_NAMES = (
    "l",
    "L",
    "__dyld_private",
    "dyld_stub_binder",
    "radr://",
    "section$",
    "segment$",
    "___dso_handle",
    "_OBJC_CLASSLIST_REFERENCES_",
    "_OBJC_SELECTOR_REFERENCES_",
)


def is_compared(name: str) -> bool:
    return not name.startswith(OPTIONAL_NAMES) and ".island" not in name and ".thunk" not in name


def version(number: int) -> str:
    return f"{number >> 16}.{number >> 8 & 255}.{number & 255}"


class Description:
    """Each aspect is a method that yields lines. Where order matters, the lines are numbered."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.fixups = read_fixups(image)
        self.fixup_at = {fixup.address: fixup for fixup in self.fixups}
        self.defined = [
            symbol
            for symbol in image.symbols
            if symbol.type & (macho.N_STAB | macho.N_TYPE) == macho.N_SECT and is_compared(symbol.name)
        ]
        self.names = {each.value: each.name for each in sorted(self.defined, reverse=True)}
        self.addresses = sorted(self.names)

    def lines(self, aspect: str) -> list[str]:
        method: Callable[[], Iterator[str]] = getattr(self, aspect)
        return sorted(method())

    def place(self, address: int) -> str:
        image = self.image
        if address >> 56:
            return f"{self.place(address & (1 << 56) - 1)} tagged {address >> 56:#x}"
        if address == image.base:
            return "header"
        section = image.section_at(address) or image.section_at(address - 1)
        if not section:
            return "no section"
        if section.kind == macho.S_CSTRING_LITERALS and address < section.end:
            return repr(image.string_at(address))
        if size := LITERAL_SIZES.get(section.kind):
            return f"literal {image.number_at(address, size):#x}"
        if section.kind == macho.S_SYMBOL_STUBS:
            return f"stub for {image.indirect_names[address]}"
        if size := UNORDERED_SECTIONS.get(section.name, 0):
            return f"{section.name} entry+{(address - section.address) % size}"
        index = bisect_right(self.addresses, address)
        start = self.addresses[index - 1] if index else -1
        name, start = (
            (self.names[start], start) if start >= section.address else (section.name, section.address)
        )
        return name if start == address else f"{name}+{address - start}"

    def source(self, ordinal: int) -> str:
        return LOOKUPS.get(ordinal) or self.image.libraries[ordinal - 1].name

    def target(self, fixup: Fixup) -> str:
        if symbol := fixup.symbol:
            text = symbol.name + (f"{fixup.value:+}" if fixup.value else "")
            text += f" from {self.source(symbol.ordinal)}" + (" if present" if symbol.is_optional else "")
        else:
            text = self.place(fixup.value)
        if signing := fixup.signing:
            text += f" signed {('ia', 'ib', 'da', 'db')[signing.key]} {signing.discriminator}"
            text += " with its address" if signing.uses_address else ""
        return text

    def fixups_with_sections(self) -> Iterator[tuple[Fixup, Section]]:
        for fixup in self.fixups:
            section = self.image.section_at(fixup.address)
            if not section:
                raise macho.Fault(f"the fixup at {fixup.address:#x} is in no section")
            yield fixup, section

    def binds(self) -> Iterator[str]:
        # One linker gives a function a lazy pointer as well as a GOT entry where another does not.
        indirect = set()
        for fixup, section in self.fixups_with_sections():
            if fixup.symbol and section.kind not in macho.POINTER_TABLES:
                yield f"{self.place(fixup.address)} = {self.target(fixup)}"
            elif fixup.symbol and is_compared(fixup.symbol.name):
                indirect.add(f"indirect = {self.target(fixup)}")
        yield from indirect

    def rebases(self) -> Iterator[str]:
        # Which local symbols keep a GOT entry is each linker's choice.
        for fixup, section in self.fixups_with_sections():
            if not fixup.symbol and section.kind not in (*macho.POINTER_TABLES, macho.S_MOD_INIT_POINTERS):
                yield f"{self.place(fixup.address)} = {self.target(fixup)}"

    def exports(self) -> Iterator[str]:
        for name, (flags, value, other_name) in self.image.exports.items():
            if flags & macho.EXPORT_REEXPORT:
                where = f"{other_name or name} from {self.source(value)}"
            elif flags & macho.EXPORT_KIND == macho.EXPORT_ABSOLUTE:
                where = f"absolute {value:#x}"
            else:
                where = self.place(self.image.base + value)
            yield (
                f"{name} = {where}"
                + " thread-local" * (flags & 1)
                + " weak" * bool(flags & macho.EXPORT_WEAK)
            )

    def unwind(self) -> Iterator[str]:
        unwinder = Unwinder(self.image)
        for address in self.addresses:
            section = self.image.section_at(address)
            if section and section.flags & macho.S_ATTR_INSTRUCTIONS and (rules := unwinder.rules(address)):
                line = f"{self.place(address)}: {rules.how}"
                if rules.start != address:
                    line += f" from {self.place(rules.start)}"
                if rules.personality_slot:
                    line += f" personality {self.target(self.fixup_at[rules.personality_slot])}"
                yield line + (f" lsda {self.place(rules.lsda)}" if rules.lsda else "")

    def start(self) -> Iterator[str]:
        image = self.image
        functions = [self.place(address) for address in image.fields(macho.LC_ROUTINES_64, "Q")]
        for section in image.sections_of_kind(macho.S_MOD_INIT_POINTERS, macho.S_INIT_OFFSETS):
            if section.kind == macho.S_INIT_OFFSETS:
                offsets = struct.iter_unpack("<I", image.contents(section))
                functions += [self.place(image.base + offset) for (offset,) in offsets]
            else:
                functions += [self.target(self.fixup_at[at]) for at in range(section.address, section.end, 8)]
        yield from (f"initialiser {number} {name}" for number, name in enumerate(functions))
        if main := image.fields(macho.LC_MAIN, "2Q"):
            yield f"entry {self.place(image.base + main[0])} stack {main[1]:#x}"

    def libraries(self) -> Iterator[str]:
        identity = [self.image.library("id", command) for command in self.image.all(macho.LC_ID_DYLIB)]
        for number, each in enumerate(identity + self.image.libraries):
            yield f"{number} {each.kind} {each.name} {version(each.version)} {version(each.compatibility)}"
        yield from (f"rpath {number} {path}" for number, path in enumerate(self.image.run_paths))

    def header(self) -> Iterator[str]:
        image = self.image
        yield f"type {image.type} subtype {image.subtype:#x} flags {image.flags:#x} base {image.base:#x}"
        yield from (f"command {kind:#x}" for kind in {kind for kind, _ in image.commands})
        if build := image.fields(macho.LC_BUILD_VERSION, "3I"):
            yield f"platform {build[0]} {version(build[1])} sdk {version(build[2])}"

    def sections(self) -> Iterator[str]:
        for each in self.image.segments:
            if not each.section_count or any(
                self.is_required(s) and s.segment == each.name for s in self.image.sections
            ):
                yield f"{each.name} protection {each.protection}/{each.max_protection} flags {each.flags:#x}"
        for section in filter(self.is_required, self.image.sections):
            yield f"{section.segment},{section.name} type {section.kind:#x}"

    @staticmethod
    def is_required(section: Section) -> bool:
        is_table = section.kind in macho.POINTER_TABLES or section.name in ("__unwind_info", "__eh_frame")
        return bool(section.size) and not is_table and section.kind not in LITERAL_SIZES

    def symbols(self) -> Iterator[str]:
        for symbol in self.image.symbols:
            if symbol.type & macho.N_STAB or not is_compared(symbol.name):
                continue
            line = f"{symbol.name} {'external' if symbol.type & macho.N_EXT else 'local'}"
            if symbol.type & macho.N_TYPE == macho.N_SECT:
                line += (
                    " in the header"
                    if symbol.value == self.image.base
                    else f" in {self.image.sections[symbol.section - 1].name}"
                )
                line += " weak" if symbol.type & macho.N_EXT and symbol.description & 0x80 else ""
            elif symbol.type & macho.N_TYPE == 0:
                line += f" undefined, library {symbol.description >> 8}" + " weak" * bool(
                    symbol.description & 0x40
                )
            yield line

    def code(self) -> Iterator[str]:
        starts = set(self.image.function_starts())
        yield from (f"function {self.names[address]}" for address in starts if address in self.names)
        for offset, size, kind in struct.iter_unpack("<IHH", self.image.table(macho.LC_DATA_IN_CODE)):
            yield f"data {self.place(self.image.base + offset)} size {size} kind {kind}"


# ld64.lld differs from Apple's linker in many small ways, so it is a reference for behaviour only.
BEHAVIOUR = ("libraries", "binds", "rebases", "exports", "unwind", "start")
ASPECTS = (*BEHAVIOUR, "header", "sections", "symbols", "code")
