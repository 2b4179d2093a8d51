"""Does dyld's job on an emulated processor: maps images at slid addresses, binds them and runs them.

A library under /usr/lib or /System that is not at hand is played by Python functions, each behind a trap.
Other absolute paths are looked up under the folder `root`.
"""

import os
import struct
from collections.abc import Callable
from pathlib import Path

import image as macho
import validity
from fixups import FLAT_LOOKUP, MAIN_PROGRAM, SELF, WEAK_LOOKUP, Fixup, Import, binds, read_fixups
from image import Fault, Image, require
from processor import X86, processor_for

TRAPS, TRAPS_SIZE = 0x700_0000_0000, 0x10000
STACK_END, STACK_SIZE = 0x710_0000_0000, 0x100000
HEAP, HEAP_SIZE = 0x600_0000_0000, 0x10000000
# Images lie too far apart for one to reach another by mistake, at addresses that need more than 36 bits.
FIRST_IMAGE, IMAGE_SPACING = 0x20_1234_C000, 0x10_0001_4000
SG_READ_ONLY = 0x10


class Jump(int):
    """What a system function returns to go on elsewhere, with the registers as they are."""


# It takes the first argument registers.
SystemFunction = Callable[..., int | None]


class Loaded:
    def __init__(self, image: Image, path: Path, address: int, parent: "Loaded | None") -> None:
        self.image, self.folder, self.parent = image, path.parent, parent
        self.address, self.slide = address, address - image.base
        self.libraries: list[Loaded | str | None] = []  # A string names a system library; None is absent
        self.is_bound = self.is_initialised = False
        self.thread_template = b""


class Process:
    def __init__(self, arch: str, suffix: str) -> None:
        """A file whose name has the suffix added stands in for the file itself."""
        self.arch, self.suffix, self.cpu = arch, suffix, processor_for(arch)
        self.images: list[Loaded] = []
        self.by_path: dict[Path, Loaded] = {}
        self.functions: dict[str, SystemFunction] = {
            "dyld_stub_binder": self.bind_lazily,
            "thread variable": self.thread_variable,
        }
        self.variables: dict[str, int] = {}
        self.trap_names = ["return"]
        self.thread_blocks: dict[int, int] = {}
        self.image_hooks: list[Callable[[Loaded], None]] = []
        self.exit_calls: list[tuple[int, int]] = []
        self.heap_end = HEAP
        self.cpu.map(TRAPS, TRAPS_SIZE, 5)
        self.cpu.write(TRAPS, self.cpu.TRAP * (TRAPS_SIZE // 16))
        self.cpu.map(HEAP, HEAP_SIZE, 3)
        self.cpu.map(STACK_END - STACK_SIZE, STACK_SIZE, 3)
        self.cpu.set(self.cpu.SP, STACK_END - 256)

    def allocate(self, size: int, contents: bytes = b"", alignment: int = 16) -> int:
        address = -(-self.heap_end // alignment) * alignment
        self.heap_end = address + max(size, len(contents) + 1)
        self.cpu.write(address, contents)
        return address

    # --- Mapping ---

    def open(self, path: Path, parent: Loaded | None) -> Loaded:
        path = path.resolve()
        if path in self.by_path:
            return self.by_path[path]
        stand_in = path.with_name(path.name + self.suffix)
        image = Image(stand_in if stand_in.exists() else path, self.arch)
        validity.check(image)
        require(self.arch == "x86_64" or image.all(macho.LC_CODE_SIGNATURE), f"{path} is not signed")
        is_fixed = image.type == macho.MH_EXECUTE and not image.flags & macho.MH_PIE
        address = image.base if is_fixed else FIRST_IMAGE + len(self.images) * IMAGE_SPACING
        loaded = self.by_path[path] = Loaded(image, path, address, parent)
        self.images.append(loaded)
        for segment in image.segments:
            if segment.protection and segment.size:
                start = segment.address + loaded.slide
                self.cpu.map(start, -(-segment.size // 0x1000) * 0x1000, segment.protection)
                self.cpu.write(start, image.data[segment.offset : segment.offset + segment.file_size])
        return loaded

    def find(self, name: str, user: Loaded) -> Path | None:
        prefix, _, rest = name.partition("/")
        if prefix == "@rpath":
            owner: Loaded | None = user
            while owner:
                for folder in owner.image.run_paths:
                    if found := self.find(f"{folder}/{rest}", owner):
                        return found
                owner = owner.parent
            return None
        folders = {"@executable_path": self.images[0].folder, "@loader_path": user.folder, "": Path("root")}
        path = folders[prefix] / rest if prefix in folders else Path(name)
        return path if path.is_file() else None

    def open_libraries(self, user: Loaded) -> None:
        known = len(self.images)
        for library in user.image.libraries:
            if path := self.find(library.name, user):
                user.libraries.append(self.open(path, user))
            elif library.name.startswith(("/usr/lib/", "/System/")):
                user.libraries.append(library.name)
            else:
                require(library.kind == "weak", f"{user.image.path}: library not found: {library.name}")
                user.libraries.append(None)
        for loaded in self.images[known:]:
            self.open_libraries(loaded)

    def load(self, path: Path) -> Loaded:
        """Leaves the file and its libraries bound and initialised."""
        loaded = self.open(path, self.images[0] if self.images else None)
        if not loaded.is_bound:
            self.open_libraries(loaded)
            for each in self.images:
                if not each.is_bound:
                    self.bind(each)
            self.initialise(loaded)
        return loaded

    # --- Binding ---

    def trap(self, name: str) -> int:
        if name not in self.trap_names:
            self.trap_names.append(name)
        return TRAPS + 16 * self.trap_names.index(name)

    def system_symbol(self, name: str) -> int | None:
        return self.variables.get(name) or (self.trap(name) if name in self.functions else None)

    def exported(self, library: Loaded | str | None, name: str) -> int | None:
        if not isinstance(library, Loaded):
            return self.system_symbol(name) if library else None
        if export := library.image.exports.get(name):
            if export.flags & macho.EXPORT_REEXPORT:
                return self.exported(library.libraries[export.value - 1], export.other_name or name)
            is_absolute = export.flags & macho.EXPORT_KIND == macho.EXPORT_ABSOLUTE
            return export.value + (0 if is_absolute else library.address)
        pairs = zip(library.image.libraries, library.libraries, strict=True)
        return self.first_export([each for entry, each in pairs if entry.kind == "reexport"], name)

    def first_export(self, libraries: list[Loaded | str | None], name: str) -> int | None:
        found = (self.exported(library, name) for library in libraries)
        return next((address for address in found if address is not None), None)

    def resolve(self, user: Loaded, symbol: Import) -> int:
        name, ordinal = symbol.name, symbol.ordinal
        places: list[Loaded | str | None]
        if ordinal == WEAK_LOOKUP:
            # Only images that are marked take part, and the first strong definition beats the weak ones.
            rivals = [each for each in self.images if each.image.flags & macho.MH_WEAK_DEFINES]
            rivals = [each for each in rivals if name in each.image.exports]
            places = [
                *sorted(rivals, key=lambda each: each.image.exports[name].flags & macho.EXPORT_WEAK),
                "system",
            ]
        elif ordinal == FLAT_LOOKUP or self.images[0].image.flags & macho.MH_FORCE_FLAT:
            places = [*self.images, "system"]
        else:
            places = [
                user
                if ordinal == SELF
                else self.images[0]
                if ordinal == MAIN_PROGRAM
                else user.libraries[ordinal - 1]
            ]
        address = self.first_export(places, name)
        if address is None and not symbol.is_optional:
            # A system library may hold more than is played here. That matters only if the program calls it.
            require(
                ordinal > 0 and isinstance(places[0], str), f"{user.image.path}: symbol not found: {name}"
            )
            return self.trap(name)
        return address or 0

    def apply(self, user: Loaded, fixup: Fixup) -> int:
        place = fixup.address + user.slide
        value = fixup.value + (self.resolve(user, fixup.symbol) if fixup.symbol else user.slide)
        if signing := fixup.signing:
            modifier = signing.discriminator
            if signing.uses_address:
                modifier = place | modifier << 48
            value = self.cpu.sign(value, signing.key, modifier)
        self.cpu.store(place, value)
        return value

    def bind(self, loaded: Loaded) -> None:
        loaded.is_bound = True
        for fixup in read_fixups(loaded.image):
            if not fixup.is_lazy:
                self.apply(loaded, fixup)
        if loaded.image.flags & macho.MH_HAS_TLV_DESCRIPTORS:
            self.prepare_thread_variables(loaded)

    def owner(self, address: int) -> Loaded:
        return max((each for each in self.images if each.address <= address), key=lambda each: each.address)

    def bind_lazily(self) -> Jump:
        first, second = self.cpu.pop(), self.cpu.pop()
        private, offset = (first, second) if isinstance(self.cpu, X86) else (second, first)
        user = self.owner(private)
        fixup = next(binds(user.image, user.image.dyld_info(3)[offset:]))
        return Jump(self.apply(user, fixup))

    # --- Thread-local variables ---

    def prepare_thread_variables(self, loaded: Loaded) -> None:
        parts = loaded.image.sections_of_kind(macho.S_THREAD_REGULAR, macho.S_THREAD_ZEROFILL)
        if parts:
            loaded.thread_template = self.cpu.read(
                parts[0].address + loaded.slide, parts[-1].end - parts[0].address
            )
        for section in loaded.image.sections_of_kind(macho.S_THREAD_VARIABLES):
            for descriptor in range(section.address + loaded.slide, section.end + loaded.slide, 24):
                require(
                    self.cpu.load(descriptor + 16) <= len(loaded.thread_template), "wrong thread-local offset"
                )
                self.cpu.store(descriptor, self.cpu.sign(self.trap("thread variable"), 0, 0))
                self.cpu.store(descriptor + 8, self.images.index(loaded))

    def thread_variable(self, descriptor: int) -> int:
        key = self.cpu.load(descriptor + 8)
        if key not in self.thread_blocks:
            self.thread_blocks[key] = self.allocate(0, self.images[key].thread_template, 0x1000)
        return self.thread_blocks[key] + self.cpu.load(descriptor + 16)

    # --- Running ---

    def initialise(self, loaded: Loaded) -> None:
        if loaded.is_initialised:
            return
        loaded.is_initialised = True
        image = loaded.image
        for entry, library in zip(image.libraries, loaded.libraries, strict=True):
            if isinstance(library, Loaded) and entry.kind != "upward":
                self.initialise(library)
        for hook in self.image_hooks:
            hook(loaded)
        for segment in image.segments:
            if segment.flags & SG_READ_ONLY:
                self.cpu.protect(segment.address + loaded.slide, segment.size, 1)
        functions = [address + loaded.slide for address in image.fields(macho.LC_ROUTINES_64, "Q")]
        for section in image.sections_of_kind(macho.S_MOD_INIT_POINTERS, macho.S_INIT_OFFSETS):
            if section.kind == macho.S_INIT_OFFSETS:
                functions += [
                    loaded.address + at for (at,) in struct.iter_unpack("<I", image.contents(section))
                ]
            else:
                functions += [pointer % 2**48 for pointer in self.pointers(loaded, section)]
        for function in functions:
            self.call(function)
        for section in image.sections_of_kind(macho.S_MOD_TERM_POINTERS):
            self.exit_calls += [(pointer % 2**48, 0) for pointer in self.pointers(loaded, section)]

    def pointers(self, loaded: Loaded, section: macho.Section) -> list[int]:
        return [self.cpu.load(at + loaded.slide) for at in range(section.address, section.end, 8)]

    def call(self, address: int, *arguments: int) -> int:
        cpu = self.cpu
        saved = {register: cpu.get(register) for register in cpu.CALL_STATE}
        cpu.set(cpu.SP, saved[cpu.SP] - 256 & -16)
        for register, value in zip(cpu.ARGUMENTS, arguments, strict=False):
            cpu.set(register, value)
        cpu.set_return_address(TRAPS)
        while (name := self.run_to_trap(address)) != "return":
            require(name in self.functions, f"the test loader has no {name}")
            function = self.functions[name]
            count = function.__code__.co_argcount - hasattr(function, "__self__")
            result = function(*map(cpu.get, cpu.ARGUMENTS[:count]))
            if isinstance(result, Jump):
                address = result
                continue
            cpu.set(cpu.RESULT, (result or 0) & macho.MASK64)
            address = cpu.take_return_address()
        for register, value in saved.items():
            cpu.set(register, value)
        return cpu.get(cpu.RESULT)

    def run_to_trap(self, address: int) -> str:
        reason = self.cpu.run(address)
        stop = self.cpu.get(self.cpu.PC)
        if reason == "a trap" and 0 <= (index := (stop - TRAPS) // 16) < len(self.trap_names):
            return self.trap_names[index]
        where = f"{stop:#x}"
        for each in self.images:
            if each.image.section_at(stop - each.slide):
                where = f"{stop - each.slide:#x} in {each.image.path}"
        raise Fault(f"the program stopped near {where}: {reason}")

    def run_main(self, arguments: list[str]) -> int:
        program = self.load(Path(arguments[0]))
        require(program.image.type == macho.MH_EXECUTE, f"{arguments[0]} is not a program")
        strings = [self.allocate(0, os.fsencode(argument)) for argument in arguments]
        vector = self.allocate(0, struct.pack(f"<{len(strings) + 1}Q", *strings, 0))
        return self.call(program.address + program.image.fields(macho.LC_MAIN, "Q")[0], len(strings), vector)
