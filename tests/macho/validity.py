"""The rules by which the kernel, dyld and Apple's tools accept a file, and the check of its signature."""

import hashlib
import struct
from itertools import pairwise

import image as macho
from fixups import read_fixups
from image import Image, require


def check(image: Image) -> None:
    check_segments(image)
    check_arrays(image)
    check_symbols(image)
    check_fixups(image)
    if image.all(macho.LC_CODE_SIGNATURE):
        check_signature(image)
    if image.type == macho.MH_EXECUTE:
        require(image.all(macho.LC_MAIN) and image.all(macho.LC_LOAD_DYLINKER), "a program cannot start")
    require(len(image.all(macho.LC_ID_DYLIB)) == (image.type == macho.MH_DYLIB), "wrong LC_ID_DYLIB")
    require(len(set(image.run_paths)) == len(image.run_paths), "a run path is repeated")
    require(len({each.name for each in image.libraries}) == len(image.libraries), "a library is repeated")


def check_segments(image: Image) -> None:
    last = image.segments[-1]
    require(last.name == "__LINKEDIT" and last.offset + last.file_size == len(image.data), "wrong __LINKEDIT")
    for segment in image.segments:
        is_aligned = segment.address % image.page_size == 0 and segment.offset % image.page_size == 0
        require(is_aligned and segment.file_size <= segment.size, f"{segment.name} cannot be mapped")
        require(segment.flags & 0x10 or segment.name != "__DATA_CONST", "__DATA_CONST lacks SG_READ_ONLY")
    for before, after in pairwise(image.segments):
        require(before.address + before.size <= after.address, f"{after.name} overlaps {before.name}")
    for before, after in pairwise(segment for segment in image.segments if segment.file_size):
        require(before.offset + before.file_size <= after.offset, f"{after.name} overlaps in the file")
    for first, second in pairwise(section for section in image.sections if section.size):
        require(first.end <= second.address, f"{second.name} overlaps {first.name}")
    for section in image.sections:
        require(section.address % (1 << section.alignment) == 0, f"{section.name} is misaligned")


def check_tables(image: Image) -> None:
    """The rule of macOS 27. It is not part of check(), as llvm-strip 22 breaks it."""
    symbols, _, strings, _ = image.fields(macho.LC_SYMTAB, "4I")
    offsets = [symbols, strings]
    if image.all(macho.LC_DYLD_INFO_ONLY):
        offsets += image.fields(macho.LC_DYLD_INFO_ONLY, "10I")[::2]
    tables = (
        macho.LC_DYLD_CHAINED_FIXUPS,
        macho.LC_DYLD_EXPORTS_TRIE,
        macho.LC_FUNCTION_STARTS,
        macho.LC_DATA_IN_CODE,
    )
    offsets += [image.fields(kind, "2I")[0] for kind in tables if image.all(kind)]
    require(all(offset % 8 == 0 for offset in offsets), "a table of __LINKEDIT is misaligned")


def check_arrays(image: Image) -> None:
    """dyld and the Objective-C runtime follow every entry of these, so none may be padding."""
    if image.type == macho.MH_EXECUTE and not image.flags & macho.MH_PIE:
        return
    names = ("__mod_init_func", "__mod_term_func", "__objc_classlist", "__objc_catlist", "__objc_selrefs")
    arrays = [section for section in image.sections if section.name in names]
    pointers = {fixup.address for fixup in read_fixups(image)} if arrays else set()
    for array in arrays:
        for address in range(array.address, array.end, 8):
            require(address in pointers, f"{array.name} has a hole")


def check_symbols(image: Image) -> None:
    _, locals_, first_defined, defined, first_undefined, undefined = image.fields(macho.LC_DYSYMTAB, "6I")
    is_partition = (first_defined, first_undefined) == (locals_, locals_ + defined)
    require(is_partition and first_undefined + undefined == len(image.symbols), "wrong LC_DYSYMTAB")
    for index, symbol in enumerate(image.symbols):
        is_external = not symbol.type & macho.N_STAB and symbol.type & macho.N_EXT
        require(bool(is_external) == (index >= locals_), f"{symbol.name} is in the wrong part of the table")
        if symbol.type & (macho.N_STAB | macho.N_TYPE) == macho.N_SECT and symbol.value != image.base:
            section = image.sections[symbol.section - 1]
            is_inside = section.address <= symbol.value <= section.end or symbol.name.startswith("segment$")
            require(is_inside, f"{symbol.name} is outside its section")


def check_fixups(image: Image) -> None:
    for fixup in read_fixups(image):
        if fixup.symbol:
            name = fixup.symbol.name
            require(-3 <= fixup.symbol.ordinal <= len(image.libraries), f"{name} is from no library")
            require(
                image.indirect_names.get(fixup.address) in (name, None), f"wrong indirect symbol for {name}"
            )


def check_signature(image: Image) -> None:
    offset, size = image.fields(macho.LC_CODE_SIGNATURE, "2I")
    require(offset % 16 == 0 and offset + size == len(image.data), "the signature is not last")
    blob = image.data[offset:]
    magic, length, count = struct.unpack_from(">3I", blob)
    require(magic == 0xFADE0CC0 and length <= size, "the signature has the wrong header")
    directory = blob[dict(struct.iter_unpack(">2I", blob[12 : 12 + 8 * count]))[0] :]
    magic, length, version, flags, hashes, name, _, pages, limit = struct.unpack_from(">9I", directory)
    hash_size, hash_kind, _, page_bits = directory[36:40]
    require(magic == 0xFADE0C02 and version >= 0x20400, "the code directory has the wrong header")
    require(flags == 0x20002, "the signature is not marked as ad hoc and made by a linker")
    require((hash_size, hash_kind) == (32, 2), "the signature's hashes are not SHA-256")
    require(macho.c_string(directory, name), "the signature has no identifier")
    require(hashes + 32 * pages <= length <= len(directory), "the hashes are outside the code directory")
    page = 1 << page_bits
    require(limit == offset and pages == -(-limit // page), "the signature does not cover the file")
    text = next(segment for segment in image.segments if segment.name == "__TEXT")
    start, extent, is_program = struct.unpack_from(">3Q", directory, 64)
    require(start == text.offset and 0 < extent <= text.file_size, "the signature misplaces __TEXT")
    require(is_program == (image.type == macho.MH_EXECUTE), "the signature has the wrong kind of file")
    for index in range(pages):
        digest = hashlib.sha256(image.data[index * page : min((index + 1) * page, limit)]).digest()
        require(directory.startswith(digest, hashes + 32 * index), f"page {index} has the wrong hash")
