"""The part of libSystem that the tests' programs call. sdk/usr/lib/libSystem.tbd lists the same names."""

import re
import struct
from pathlib import Path

from image import Fault, signed
from loader import Process

CONVERSION = re.compile(rb"%([-+ #0]*\d*(?:\.\d+)?)([lzjth]*)([a-zA-Z%])")


class Exit(Exception):
    pass


class System:
    """A method named c_NAME is the C function NAME."""

    def __init__(self, process: Process) -> None:
        self.process, self.cpu, self.output = process, process.cpu, b""
        for name in dir(self):
            if name.startswith("c_"):
                process.functions[name[1:]] = getattr(self, name)
        process.variables["___stack_chk_guard"] = process.allocate(8, b"guard")
        process.variables["_optind"] = process.allocate(4, b"\1")

    def run(self, arguments: list[str]) -> int:
        try:
            self.c_exit(self.process.run_main(arguments))
        except Exit as end:
            return int(end.args[0])
        raise AssertionError

    def formatted(self, template: int, fixed: int) -> bytes:
        integers, doubles = self.cpu.variadic(fixed)

        def convert(match: re.Match[bytes]) -> bytes:
            flags, length, letter = match.groups()
            value: object
            if letter == b"%":
                return letter
            if letter in b"efg":
                (value,) = struct.unpack("<d", next(doubles).to_bytes(8, "little"))
            elif letter == b"s":
                value = self.cpu.string(next(integers))
            elif letter == b"p":
                return b"%#x" % next(integers)
            else:
                bits = 64 if length.strip(b"h") else 32
                value = signed(next(integers), bits) if letter in b"di" else next(integers) % 2**bits
            return (b"%" + flags + letter) % value

        return CONVERSION.sub(convert, self.cpu.string(template))

    def c_printf(self, template: int) -> None:
        self.output += self.formatted(template, 1)

    def c_puts(self, text: int) -> None:
        self.output += self.cpu.string(text) + b"\n"

    def c_putchar(self, letter: int) -> None:
        self.output += bytes([letter & 255])

    def c_strlen(self, text: int) -> int:
        return len(self.cpu.string(text))

    def c_strcmp(self, first: int, second: int) -> int:
        left, right = self.cpu.string(first), self.cpu.string(second)
        return (left > right) - (left < right)

    def c_memcpy(self, to: int, source: int, size: int) -> int:
        self.cpu.write(to, self.cpu.read(source, size))
        return to

    def c_memset(self, to: int, byte: int, size: int) -> int:
        self.cpu.write(to, bytes([byte & 255]) * size)
        return to

    def c_malloc(self, size: int) -> int:
        return self.process.allocate(size)

    def c_free(self) -> None:
        """Memory is never used twice."""

    def c_abort(self) -> None:
        raise Fault("the program aborted")

    def c_exit(self, status: int) -> None:
        while self.process.exit_calls:
            self.process.call(*self.process.exit_calls.pop())
        raise Exit(status & 255)

    def c___cxa_atexit(self, function: int, argument: int) -> None:
        self.process.exit_calls.append((function % 2**48, argument))

    def c_pthread_create(self, _thread: int, _attributes: int, function: int, argument: int) -> None:
        """The thread runs to its end at once, with thread-local variables of its own."""
        process = self.process
        blocks, process.thread_blocks = process.thread_blocks, {}
        process.call(self.cpu.authenticate(function, 0, 0), argument)
        process.thread_blocks = blocks

    def c_dlopen(self, name: int) -> int:
        return self.process.load(Path(self.cpu.string(name).decode())).address

    def c_dlsym(self, handle: int, name: int) -> int:
        library = self.process.owner(handle)
        address = self.process.exported(library, "_" + self.cpu.string(name).decode()) or 0
        section = library.image.section_at(address - library.slide)
        return self.cpu.sign(address, 0, 0) if section and section.name == "__text" else address

    # Lua, zlib and SQLite need these as well; see scripts/prove-macos.

    def c_realloc(self, old: int, size: int) -> int:
        return self.c_memcpy(self.c_malloc(size), old, size) if old else self.c_malloc(size)

    def c_memmove(self, to: int, source: int, size: int) -> int:
        return self.c_memcpy(to, source, size)

    def c_bzero(self, to: int, size: int) -> None:
        self.c_memset(to, 0, size)

    def c___bzero(self, to: int, size: int) -> None:
        self.c_memset(to, 0, size)

    def c_memcmp(self, first: int, second: int, size: int) -> int:
        left, right = self.cpu.read(first, size), self.cpu.read(second, size)
        return (left > right) - (left < right)

    def c_strncmp(self, first: int, second: int, size: int) -> int:
        return self.c_memcmp(first, second, min(size, self.c_strlen(first) + 1))

    def c_strchr(self, text: int, letter: int) -> int:
        index = (self.cpu.string(text) + b"\0").find(letter & 255)
        return 0 if index < 0 else text + index

    def c_strrchr(self, text: int, letter: int) -> int:
        index = (self.cpu.string(text) + b"\0").rfind(letter & 255)
        return 0 if index < 0 else text + index

    def c_getenv(self) -> int:
        return 0

    def c_getpid(self) -> int:
        return 1

    def c_time(self) -> int:
        return 0

    def c_setjmp(self) -> int:
        """There is no longjmp."""
        return 0
