"""Enough of the Objective-C runtime to attach categories and send messages. See sdk/usr/lib/libobjc.tbd."""

from collections import defaultdict
from collections.abc import Iterator

from image import Fault, require, signed
from loader import Jump, Loaded
from system import System

ADDRESS = (1 << 48) - 1
KEY_IA, KEY_DA, METHOD_LIST_DISCRIMINATOR = 0, 2, 0xC310
IS_RELATIVE = 0x80000000


class Runtime:
    def __init__(self, system: System) -> None:
        self.system, self.process, self.cpu = system, system.process, system.cpu
        # By class or metaclass, in search order: where its methods, protocols and properties are pointed at.
        self.attached: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        self.process.image_hooks.append(self.load)
        self.process.functions |= {"_objc_msgSend": self.send, "_print_class": self.print_class}
        self.process.variables["__objc_empty_cache"] = self.process.allocate(16)

    def pointer(self, place: int) -> int:
        return self.cpu.load(place) & ADDRESS

    def listed(self, loaded: Loaded, name: str) -> list[int]:
        sections = [section for section in loaded.image.sections if section.name == name]
        return [pointer & ADDRESS for each in sections for pointer in self.process.pointers(loaded, each)]

    def load(self, loaded: Loaded) -> None:
        for class_ in self.listed(loaded, "__objc_classlist"):
            for each in (class_, self.pointer(class_)):
                data = self.pointer(each + 32)
                self.attached[each].append((data + 32, data + 40, data + 64))
        for category in self.listed(loaded, "__objc_catlist"):
            class_ = self.pointer(category + 8)
            self.attached[class_].insert(0, (category + 16, category + 32, category + 40))
            self.attached[self.pointer(class_)].insert(0, (category + 24, category + 32, category + 48))
        for category in self.listed(loaded, "__objc_nlcatlist"):
            self.process.call(dict(self.methods(category + 24))[b"load"][1])

    def methods(self, place: int) -> Iterator[tuple[bytes, tuple[bytes, int]]]:
        """Each one's name, and then its types and its code."""
        cpu = self.cpu
        if not cpu.load(place):
            return
        start = cpu.authenticate(cpu.load(place), KEY_DA, place | METHOD_LIST_DISCRIMINATOR << 48)
        form, count = cpu.load(start, 4), cpu.load(start + 4, 4)
        require(form in (24, IS_RELATIVE | 12), f"a method list starts with {form:#x}")
        size = form & ~IS_RELATIVE
        for entry in range(start + 8, start + 8 + count * size, size):
            if form & IS_RELATIVE:
                reference, types, code = (
                    at + signed(cpu.load(at, 4), 32) for at in range(entry, entry + 12, 4)
                )
                owner = self.process.owner(reference)
                section = owner.image.section_at(reference - owner.slide)
                require(section and section.name == "__objc_selrefs", "a method has no selector reference")
                name = cpu.load(reference)
            else:
                name, types = cpu.load(entry), cpu.load(entry + 8)
                code = cpu.authenticate(cpu.load(entry + 16), KEY_IA, entry + 16)
            yield cpu.string(name), (cpu.string(types), code)

    def send(self, receiver: int, selector: int) -> Jump:
        class_, wanted = self.pointer(receiver), self.cpu.string(selector)
        while class_:
            for place, _, _ in self.attached[class_]:
                for name, (_, code) in self.methods(place):
                    if name == wanted:
                        return Jump(code)
            class_ = self.pointer(class_ + 8)
        raise Fault(f"no method is named {wanted!r}")

    def print_class(self, class_: int) -> None:
        """Prints all that a class or a metaclass has, whichever list it is in."""
        cpu, found = self.cpu, []
        for methods, protocols, properties in self.attached[class_]:
            found += [name + b"/" + types[:1] for name, (types, _) in self.methods(methods)]
            if start := self.pointer(protocols):
                places = range(start + 8, start + 8 + 8 * cpu.load(start), 8)
                found += [b"<%s>" % cpu.string(self.pointer(self.pointer(at) + 8)) for at in places]
            if start := self.pointer(properties):
                places = range(start + 8, start + 8 + 16 * cpu.load(start + 4, 4), 16)
                found += [b"@" + cpu.string(self.pointer(at)) for at in places]
        self.system.output += b" ".join(sorted(set(found))) + b"\n"
