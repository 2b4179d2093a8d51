"""Runs an ARM64 program and its DLLs on Unicorn. Nothing is loaded at the address that it asks for.

The system is one DLL, host.dll, whose functions are the methods named host_NAME.
"""

import sys
from itertools import count
from pathlib import Path

import pe_image
from pe_image import PeImage, require

sys.path.append(str(Path(__file__).parents[1] / "macho"))
from processor import Arm64

PAGE, SPACING = 0x1000, 0x20000000
HOST, THREAD, STACK, FIRST_IMAGE = 0x10000, 0x100000, 0x200000, 0x7000_0001_0000
AREA_SIZE = 0x40000
X18, TLS_ARRAY_POINTER, TLS_ARRAY = 217, 0x58, THREAD + 0x100
PROCESS_ATTACH = 1


class Loader:
    def __init__(self, suffix: str) -> None:
        self.suffix = suffix  # of the files, after the names by which they import one another
        self.cpu = Arm64()
        self.bases: dict[str, int] = {}
        self.images: dict[int, PeImage] = {}
        self.host_functions = ["return"]
        self.thread_blocks = 0
        self.cpu.map(HOST, PAGE, 5)
        self.cpu.write(HOST, self.cpu.TRAP * (PAGE // 16))
        self.cpu.map(THREAD, AREA_SIZE, 3)
        self.cpu.map(STACK, AREA_SIZE, 3)
        self.cpu.set(self.cpu.SP, STACK + AREA_SIZE)
        self.cpu.set(X18, THREAD)
        self.cpu.store(THREAD + TLS_ARRAY_POINTER, TLS_ARRAY)

    def load(self, name: str) -> int:
        if name in self.bases:
            return self.bases[name]
        image = PeImage(Path(name + self.suffix))
        base = self.bases[name] = FIRST_IMAGE + SPACING * len(self.bases)
        self.images[base] = image
        require(image.header["machine"] == pe_image.ARM64, f"{name} is not for ARM64")
        self.cpu.map(base, image.header["size"], 1)
        self.cpu.write(base, image.data[: image.header["headers_size"]])
        for section in image.sections:
            size = min(section.size, section.file_size)
            self.cpu.write(base + section.rva, image.data[section.offset : section.offset + size])
        for rva in image.base_relocations():
            self.cpu.store(base + rva, self.cpu.load(base + rva) + base - image.header["base"])
        for each in image.imports():
            self.cpu.store(base + each.slot, self.find(each.library, each.name))
        for section in image.sections:
            bits = {pe_image.READ: 1, pe_image.WRITE: 2, pe_image.EXECUTE: 4}
            protection = sum(bit for flag, bit in bits.items() if section.flags & flag)
            self.cpu.protect(base + section.rva, section.size + -section.size % PAGE, protection)
        if image.directories[pe_image.TLS][1]:
            self.start_thread_locals(base, base + image.directories[pe_image.TLS][0])
        if name.endswith(".dll") and image.header["entry"]:
            self.call(base + image.header["entry"], base, PROCESS_ATTACH)
        return base

    def find(self, library: str, name: str) -> int:
        if library == "host.dll":
            self.host_functions.append(name)
            return HOST + 16 * (len(self.host_functions) - 1)
        base = self.load(library)
        for export in self.images[base].exports():
            if name in (export.name, f"#{export.ordinal}"):
                other, _, entry = export.forward.rpartition(".")
                return self.find(f"{other}.dll", entry) if export.forward else base + export.rva
        raise pe_image.BadImageError(f"{library} does not export {name}")

    def start_thread_locals(self, base: int, directory: int) -> None:
        start, end, index_variable, callbacks = (self.cpu.load(directory + 8 * i) for i in range(4))
        self.thread_blocks += 1
        block = THREAD + 0x8000 * self.thread_blocks
        self.cpu.write(block, self.cpu.read(start, end - start))
        self.cpu.store(TLS_ARRAY + 8 * self.thread_blocks, block)
        self.cpu.write(index_variable, self.thread_blocks.to_bytes(4, "little"))
        for place in count(callbacks, 8):
            if not (callback := self.cpu.load(place)):
                return
            self.call(callback, base, PROCESS_ATTACH)

    def call(self, address: int, *arguments: int) -> int:
        cpu = self.cpu
        for register, value in zip(cpu.ARGUMENTS, arguments, strict=False):
            cpu.set(register, value)
        cpu.set_return_address(HOST)
        while True:
            cause = cpu.run(address)
            stop = cpu.get(cpu.PC)
            require(HOST <= stop < HOST + PAGE, f"{cause} at {stop:#x}")
            name = self.host_functions[(stop - HOST) // 16]
            if name == "return":
                return int(cpu.get(cpu.RESULT))
            address = cpu.take_return_address()
            cpu.set(cpu.RESULT, getattr(self, f"host_{name}")([cpu.get(each) for each in cpu.ARGUMENTS]) or 0)

    def text(self, address: int) -> str:
        return str(self.cpu.string(address).decode())

    def host_puts(self, arguments: list[int]) -> None:
        print(self.text(arguments[0]))

    def host_printf(self, arguments: list[int]) -> None:
        """It knows only %d."""
        layout = self.text(arguments[0])
        print(layout % tuple(word & 0xFFFFFFFF for word in arguments[1 : 1 + layout.count("%")]), end="")

    def host_store(self, arguments: list[int]) -> None:
        """Writes a word, even to a page that is read-only."""
        self.cpu.store(arguments[0], arguments[1])

    def host_find(self, arguments: list[int]) -> int:
        return self.find(self.text(arguments[0]), self.text(arguments[1]))


def run(program: str, suffix: str) -> int:
    loader = Loader(suffix)
    base = loader.load(program)
    return loader.call(base + loader.images[base].header["entry"]) & 0xFF
