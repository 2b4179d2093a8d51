"""The aspects of an image that do not depend on its layout, as text. Two linkers should agree on them."""

from collections.abc import Callable, Iterable

import pe_image
from pe_image import Import, PeImage

LAYOUT_FIELDS = {
    "section_count",
    "symbols_offset",
    "symbol_count",
    "entry",
    "size",
    "headers_size",
    "checksum",
}


def access(flags: int) -> str:
    letters = {"r": pe_image.READ, "w": pe_image.WRITE, "x": pe_image.EXECUTE, "s": 0x10000000}
    return "".join(letter for letter, bit in letters.items() if flags & bit)


def is_programs(name: str) -> bool:
    return not name.startswith(("__", ".", "_head_")) and not name.endswith("_iname")


def names_at(image: PeImage, rvas: Iterable[int]) -> list[str]:
    """Linkers define different symbols of their own, so a program's are preferred."""
    names = sorted(image.symbols().items(), key=lambda item: (not is_programs(item[0]), item[0]))
    by_address = {rva: name for name, rva in reversed(names)}
    return [by_address.get(rva, "?") for rva in rvas]


def import_names(imports: Iterable[Import]) -> list[str]:
    return sorted(f"{each.library}:{each.name}" for each in imports)


def rebased_variables(image: PeImage) -> list[str]:
    """lld has an import's slot stand in for the compiler's pointer to it, so those are left out."""
    places = set(image.base_relocations())
    return sorted(name for name, rva in image.symbols().items() if rva in places and is_programs(name))


def unwinding(image: PeImage) -> list[str]:
    """An ARM64 entry holds either its unwind data or the address of that."""
    table = image.unwind_table()
    data = [entry[-1] if entry[-1] & 3 else image.at("I", entry[-1])[0] for entry in table]
    names = names_at(image, (entry[0] for entry in table))
    return sorted(f"{name}={word:#x}" for name, word in zip(names, data, strict=True))


def thread_locals(image: PeImage) -> list[str]:
    rva, size = image.directories[pe_image.TLS]
    if not size:
        return []
    start, end, index, _, _, flags = image.at("4P2I", rva)
    return [f"size={end - start}", f"flags={flags:#x}", *names_at(image, [index - image.header["base"]])]


def safe_handlers(image: PeImage) -> list[str]:
    table, count = image.at("64x2I", image.directories[pe_image.LOAD_CONFIG][0])
    handlers = image.at(f"{count}I", table - image.header["base"]) if count else ()
    pe_image.require(list(handlers) == sorted(set(handlers)), "its safe handlers are out of order")
    return names_at(image, handlers)


def build_id(image: PeImage) -> list[str]:
    rva, size = image.directories[pe_image.DEBUG]
    if not size:
        return []
    kind, _, record, offset = image.at("12x4I", rva)
    is_sound = kind == 2 and image.offset(record) == offset and image.data[offset : offset + 4] == b"RSDS"
    pe_image.require(is_sound, "its debug directory leads to no CodeView record")
    return [image.data[offset + 4 : offset + 20].hex()]


COMPARED: dict[str, Callable[[PeImage], Iterable[str]]] = {
    "entry_name": lambda image: names_at(image, [image.header["entry"]]),
    "directories": lambda image: [str(index) for index, (_, size) in enumerate(image.directories) if size],
    "exports": lambda image: [each.name or f"#{each.ordinal}" for each in image.exports()],
    "ordinals": lambda image: [f"{each.name}@{each.ordinal}" for each in image.exports()],
    "export_targets": lambda image: [
        each.forward or access(image.section_at(each.rva).flags) for each in image.exports()
    ],
    "imports": lambda image: import_names(image.imports()),
    "delayed_imports": lambda image: import_names(image.delayed_imports()),
    "rebased_variables": rebased_variables,
    "unwinding": unwinding,
    "thread_locals": thread_locals,
}

ASPECTS: dict[str, Callable[[PeImage], Iterable[str]]] = {
    **COMPARED,
    "base_relocations": lambda image: [str(len(list(image.base_relocations())))],
    "sections": lambda image: [f"{each.name}:{access(each.flags)}" for each in image.sections],
    "libraries": lambda image: sorted({each.library for each in image.imports()}),
    "load_config_size": lambda image: [str(image.directories[pe_image.LOAD_CONFIG][1])],
    "safe_handlers": safe_handlers,
    "build_id": build_id,
}


def describe(image: PeImage, aspect: str) -> str:
    return hex(image.header[aspect]) if aspect in image.header else " ".join(ASPECTS[aspect](image))


def differences(ours: PeImage, theirs: PeImage) -> list[str]:
    # A linker that keeps a symbol table or DWARF may say so in the flags, or not.
    stripped = 0x20C
    for image in (ours, theirs):
        image.header["flags"] &= ~stripped
    aspects = [*(field for field in ours.header if field not in LAYOUT_FIELDS), *COMPARED]
    pairs = {aspect: (describe(ours, aspect), describe(theirs, aspect)) for aspect in aspects}
    symbols = ours.symbols()
    for name, rva in theirs.symbols().items():
        # lld keeps an import's thunk even if nothing calls it.
        if is_programs(name) and f"__imp_{name}" not in symbols:
            mine = access(ours.section_at(symbols[name]).flags) if name in symbols else "missing"
            pairs[name] = (mine, access(theirs.section_at(rva).flags))
    return [f"{aspect}: '{a}' instead of '{b}'" for aspect, (a, b) in pairs.items() if a != b]
