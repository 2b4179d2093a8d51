"""An emulated x86-64 or arm64 processor, on Unicorn's C library, with Apple's calling conventions."""

import ctypes
from collections.abc import Iterator
from itertools import count

from image import MASK64, Fault, require

UNICORN = ctypes.CDLL("libunicorn.so.2")
UNICORN.uc_strerror.restype = ctypes.c_char_p
UC_ERR_EXCEPTION = 21
Word = ctypes.c_uint64


class Processor:
    # The numbers are those of Unicorn's headers.
    PC: int
    SP: int
    RESULT: int
    ARGUMENTS: tuple[int, ...]
    FLOATS: tuple[int, ...]
    CALL_STATE: tuple[int, ...]  # What a call from Python must put back
    TRAP: bytes  # Sixteen bytes that stop the emulator

    def __init__(self, architecture: int, mode: int) -> None:
        self.engine = ctypes.c_void_p()
        self.check(UNICORN.uc_open(architecture, mode, ctypes.byref(self.engine)), "starting Unicorn")

    @staticmethod
    def check(status: int, doing: str) -> None:
        if status:
            raise Fault(f"{UNICORN.uc_strerror(status).decode()}, {doing}")

    def map(self, address: int, size: int, protection: int) -> None:
        self.check(UNICORN.uc_mem_map(self.engine, Word(address), Word(size), protection), "mapping")

    def protect(self, address: int, size: int, protection: int) -> None:
        self.check(UNICORN.uc_mem_protect(self.engine, Word(address), Word(size), protection), "protecting")

    def read(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.check(UNICORN.uc_mem_read(self.engine, Word(address), data, Word(size)), f"at {address:#x}")
        return data.raw

    def write(self, address: int, data: bytes) -> None:
        self.check(
            UNICORN.uc_mem_write(self.engine, Word(address), data, Word(len(data))), f"at {address:#x}"
        )

    def load(self, address: int, size: int = 8) -> int:
        return int.from_bytes(self.read(address, size), "little")

    def store(self, address: int, value: int) -> None:
        self.write(address, (value & MASK64).to_bytes(8, "little"))

    def string(self, address: int) -> bytes:
        text = b""
        while b"\0" not in text:
            text += self.read(address + len(text), 256 - (address + len(text)) % 256)
        return text[: text.index(0)]

    def get(self, register: int) -> int:
        value = (Word * 2)()
        UNICORN.uc_reg_read(self.engine, register, value)
        return int(value[0])

    def set(self, register: int, value: int) -> None:
        UNICORN.uc_reg_write(self.engine, register, (Word * 2)(value))

    def pop(self) -> int:
        top = self.get(self.SP)
        self.set(self.SP, top + 8)
        return self.load(top)

    def run(self, address: int) -> str:
        """Runs until something stops it, and says what."""
        status = UNICORN.uc_emu_start(self.engine, Word(address), Word(1), Word(0), Word(0))
        return "a trap" if status in (0, UC_ERR_EXCEPTION) else str(UNICORN.uc_strerror(status).decode())

    def sign(self, pointer: int, key: int, modifier: int) -> int:
        return pointer

    def authenticate(self, pointer: int, key: int, modifier: int) -> int:
        plain = pointer & (1 << 48) - 1
        require(self.sign(plain, key, modifier) == pointer, f"the pointer {pointer:#x} is wrongly signed")
        return plain

    def set_return_address(self, address: int) -> None:
        raise NotImplementedError

    def take_return_address(self) -> int:
        raise NotImplementedError

    def variadic(self, fixed: int) -> tuple[Iterator[int], Iterator[int]]:
        """The integers, and the bits of the doubles, that follow so many fixed arguments."""
        raise NotImplementedError


class X86(Processor):
    PC, SP, RESULT = 41, 44, 35
    ARGUMENTS, FLOATS = (39, 43, 40, 38, 106, 107), tuple(range(122, 130))
    TRAP = b"\xf4" * 16
    CALL_STATE = (SP,)

    def __init__(self) -> None:
        super().__init__(4, 8)

    def set_return_address(self, address: int) -> None:
        self.set(self.SP, self.get(self.SP) - 8)
        self.store(self.get(self.SP), address)

    def take_return_address(self) -> int:
        return self.pop()

    def variadic(self, fixed: int) -> tuple[Iterator[int], Iterator[int]]:
        stack = map(self.load, count(self.get(self.SP) + 8, 8))

        def values(registers: tuple[int, ...]) -> Iterator[int]:
            yield from map(self.get, registers)
            yield from stack

        return values(self.ARGUMENTS[fixed:]), values(self.FLOATS)


class Arm64(Processor):
    PC, SP, RESULT, LINK, SYSTEM_REGISTER = 260, 4, 199, 2, 290
    ARGUMENTS, FLOATS = tuple(range(199, 207)), tuple(range(40, 48))
    TRAP = (0xD4200000).to_bytes(4, "little") * 4
    CALL_STATE = (SP, LINK)

    def __init__(self) -> None:
        super().__init__(2, 0)
        set_model, newest_model = 0x44000007, 3
        self.check(UNICORN.uc_ctl(self.engine, set_model, newest_model), "choosing a processor")

    def set_return_address(self, address: int) -> None:
        self.set(self.LINK, address)

    def take_return_address(self) -> int:
        return self.get(self.LINK)

    def variadic(self, fixed: int) -> tuple[Iterator[int], Iterator[int]]:
        stack = map(self.load, count(self.get(self.SP), 8))
        return stack, stack


class Arm64e(Arm64):
    """Pointer authentication is on, so a pointer with the wrong key or discriminator faults when used."""

    SIGNER, X16, X17 = 0x7F000000000, 215, 216

    def __init__(self) -> None:
        super().__init__()
        self.set_system_register(6, 1, 1, 0, 1 | 1 << 10 | 3 << 16)  # SCR_EL3: NS, RW, APK and API
        self.set_system_register(4, 1, 1, 0, 1 << 31 | 3 << 40)  # HCR_EL2: RW, APK and API
        for key, (group, number) in enumerate(((1, 0), (1, 2), (2, 0), (2, 2))):
            self.set_system_register(0, 2, group, number, 0x9E3779B97F4A7C15 * (key + 1) & MASK64)
        # Four routines `pacia x16, x17` to `pacdb`, and then `msr sctlr_el1, x16`, which turns the keys on.
        self.map(self.SIGNER, 0x4000, 5)
        for index, word in enumerate([0xDAC10230 | key << 10 for key in range(4)] + [0xD5181010]):
            self.write(self.SIGNER + 32 * index, word.to_bytes(4, "little") + self.TRAP)
        self.set(self.X16, 1 << 31 | 1 << 30 | 1 << 27 | 1 << 13)
        self.run(self.SIGNER + 32 * 4)
        require(any(self.sign(0x4000, key, 0) != 0x4000 for key in range(4)), "Unicorn signs no pointers")

    def set_system_register(self, op1: int, crn: int, crm: int, op2: int, value: int) -> None:
        register = (ctypes.c_uint32 * 8)(crn, crm, 3, op1, op2, 0, value & 0xFFFFFFFF, value >> 32)
        self.check(UNICORN.uc_reg_write(self.engine, self.SYSTEM_REGISTER, register), "enabling signing")

    def sign(self, pointer: int, key: int, modifier: int) -> int:
        self.set(self.X16, pointer)
        self.set(self.X17, modifier)
        self.run(self.SIGNER + 32 * key)
        return self.get(self.X16) if pointer else 0


def processor_for(arch: str) -> Processor:
    return X86() if arch == "x86_64" else Arm64e() if arch == "arm64e" else Arm64()
