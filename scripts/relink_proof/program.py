"""The source of a generated C and C++ program, in many variants.

Each module has features that come, go and change size. Any mix of variants makes a program that prints
what every feature computes, except that a few mixes lack a function or define one twice, and must not link.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

HEADER = """
#define SCALE {scale}
#define SPARE_WORDS {spare_words}
#ifdef __cplusplus
#define THREAD_LOCAL __thread
extern "C" {{
#else
#define THREAD_LOCAL _Thread_local
#endif
#define KEPT __attribute__((noipa))
struct entry {{ const char *name; unsigned (*run)(unsigned); }};
struct record {{ unsigned spare[SPARE_WORDS], value; }};
int printf(const char *, ...), atoi(const char *), ffs(int), toupper(int), getpagesize(void);
long a64l(const char *), strtol(const char *, char **, int);
double logb(double);
extern int opterr;
unsigned hook(void), rare(void);
{declarations}
#ifdef __cplusplus
}}
template <int N> KEPT unsigned instance(unsigned x) {{ static unsigned n = N; return x * SCALE + n++; }}
template <int N> struct Shape {{ KEPT virtual unsigned sides() const {{ return N + SCALE; }} }};
template <int N> struct Failure {{ unsigned code; }};
template <int N> KEPT void give_up(unsigned code) {{ throw Failure<N>{{code}}; }}
struct Guard {{ const char *name; KEPT ~Guard() {{ printf("leaving %s\\n", name); }} }};
#endif
"""

DECLARATIONS = """unsigned {0}_run(unsigned), {0}_spare(unsigned);
extern struct record {0}_record;
extern THREAD_LOCAL unsigned {0}_local;"""

MAIN = """
#include "program.h"
extern const struct entry __start_entries[], __stop_entries[];
__attribute__((weak)) unsigned hook(void) { return 0; }
int ENTRY(void)
{
    for (const struct entry *entry = __start_entries; entry < __stop_entries; entry++)
        printf("%s gives %u\\n", entry->name, entry->run(1));
    printf("hook gives %u\\n", hook());
    return 0;
}
"""

IMPORTS = ('atoi("12")', "ffs(x)", "toupper(97)", "getpagesize()", 'strtol("7", 0, 8)', 'a64l("v")', "opterr")
WORDS = ("alpha", "beta", "gamma", "a longer text that ends in alpha", "delta", "ta", "")

# Where a module goes in the link. An optional one is an object that joins and leaves the command line.
OBJECT, OPTIONAL, MEMBER = "object", "optional", "member"


@dataclass(frozen=True)
class Module:
    name: str
    role: str
    is_cxx: bool

    @property
    def extension(self) -> str:
        return "cc" if self.is_cxx else "c"


@dataclass
class Source:
    """One variant of a module, being written. A feature's choices follow from its own seed alone."""

    module: Module
    modules: list[Module]
    random: Random = field(default_factory=Random)
    definitions: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)

    def define(self, text: str) -> None:
        self.definitions.append(text.replace("$", self.module.name))

    def do(self, text: str) -> None:
        self.statements.append(text.replace("$", self.module.name))

    def add(self, expression: str) -> None:
        self.do(f"x = x * 31 + {expression};")

    def number(self, limit: int = 1000) -> int:
        return self.random.randint(1, limit)

    def other(self, role: str) -> str:
        return self.random.choice([module.name for module in self.modules if module.role == role])


def code(source: Source) -> None:
    for _ in range(source.number(12)):
        source.add(f"$_spare({source.number()})")


def functions(source: Source) -> None:
    for n in range(source.number(4)):
        storage = source.random.choice(["static", "", '__attribute__((visibility("hidden")))'])
        source.define(f"{storage} KEPT unsigned $_helper{n}(unsigned x) {{ return x ^ {source.number()}; }}")
        if source.number(4) > 1:
            source.add(f"$_helper{n}(x)")


def data(source: Source) -> None:
    size, alignment = source.number(60), 4 << source.number(4)
    values = ", ".join(str(source.number()) for _ in range(size))
    storage = source.random.choice(["static", "static const", ""])
    source.define(f"{storage} unsigned $_table[] __attribute__((aligned({alignment}))) = {{{values}}};")
    source.do('{ unsigned long at = (unsigned long)$_table; __asm__("" : "+r"(at));')
    source.do(f"x += $_table[x % {size}] + at % {alignment}; }}")


def zeroed(source: Source) -> None:
    size = source.number(100)
    storage = source.random.choice(["static", "", "" if source.module.is_cxx else "__attribute__((common))"])
    source.define(f"{storage} volatile unsigned $_zeros[{size}];")
    source.do(f"for (int i = 0; i < {size}; i++) x += $_zeros[i]++;")


def strings(source: Source) -> None:
    for word in source.random.sample(WORDS, source.number(3)):
        source.do(f'printf("%s %s %g\\n", "{word}", "text {source.number()}", {source.number(9)}.25);')


def jump_table(source: Source) -> None:
    count = 4 + source.number(5)
    cases = " ".join(f"case {n}: return $_spare(x + {n}) * {source.number()};" for n in range(count))
    source.define(
        f"static KEPT unsigned $_choose(unsigned x) {{ switch (x % {count + 1}) {{ {cases} }} return 1; }}"
    )
    source.add("$_choose(x)")


def pointers(source: Source) -> None:
    targets = [f"{source.other(OBJECT)}_spare" for _ in range(source.number(4))]
    source.define(f"unsigned (*$_calls[])(unsigned) = {{{', '.join(targets)}}};")
    source.define(f"unsigned *$_inside = &{source.other(OBJECT)}_record.value;")
    source.add(f"$_calls[x % {len(targets)}](x) + ($_calls[0] == {targets[0]}) + *$_inside")


def neighbours(source: Source) -> None:
    source.add(f"{source.other(OBJECT)}_record.value++ + {source.other(OBJECT)}_local++")


def archive_call(source: Source) -> None:
    source.do(f"if (depth) x += {source.other(MEMBER)}_run(depth - 1);")


def weak_call(source: Source) -> None:
    name = source.other(OPTIONAL)
    if name != source.module.name:
        source.define(f"unsigned {name}_spare(unsigned) __attribute__((weak));")
        source.add(f"({name}_spare ? {name}_spare(x) : 1)")


def constructor(source: Source) -> None:
    for kind in source.random.sample(["constructor", "destructor"], source.number(2)):
        attribute = f"__attribute__(({kind}{source.random.choice(['', '', '(200)', '(300)'])}))"
        source.define(f'{attribute} static void $_{kind}(void) {{ printf("%s of $\\n", "{kind}"); }}')


def thread_locals(source: Source) -> None:
    for n in range(source.number(2)):
        storage, value = source.random.choice(["static", ""]), source.random.choice([0, source.number()])
        source.define(f"{storage} THREAD_LOCAL unsigned $_local{n}[{source.number(2)}] = {{{value}}};")
        source.add(f"$_local{n}[0]++")


def imports(source: Source) -> None:
    source.add(source.random.choice(IMPORTS))


def weak_hook(source: Source) -> None:
    source.define(f"__attribute__((weak)) unsigned hook(void) {{ return {source.number()}; }}")


def strong_hook(source: Source) -> None:
    source.define(f"unsigned hook(void) {{ return {source.number()}; }}")


def interposer(source: Source) -> None:
    source.define(f"KEPT long a64l(const char *text) {{ return *text + {source.number()}; }}")


def math_library(source: Source) -> None:
    source.add("(unsigned)logb(x | 1)")


def missing_function(source: Source) -> None:
    source.add("rare()")


def templates(source: Source) -> None:
    for n in source.random.sample(range(5), source.number(3)):
        source.add(f"instance<{n}>(x)")


def virtual_call(source: Source) -> None:
    kind = f"Shape<{source.number(3)}>"
    source.do(f"{{ {kind} shape, *volatile pointer = &shape; x += pointer->sides(); }}")


def handler(source: Source) -> None:
    n = source.number(3)
    source.do(f'try {{ Guard guard{{"$"}}; give_up<{n}>(x); }} catch (Failure<{n}> &e) {{ x += e.code; }}')


def static_object(source: Source) -> None:
    source.define(f'static Guard $_guard{{"the static of $, {source.number()}"}};')


Feature = Callable[[Source], None]
Variant = dict[Feature, int]  # the seed of each feature that is present

C_FEATURES: list[Feature] = [
    *(code, functions, data, zeroed, strings, jump_table, pointers, neighbours),
    *(archive_call, weak_call, constructor, thread_locals, imports),
]
CXX_FEATURES: list[Feature] = [templates, virtual_call, handler, static_object]
# Each of these is given to a single variant. Both strong hooks at once are a duplicate definition.
RARE_FEATURES: list[Feature] = [
    weak_hook,
    strong_hook,
    strong_hook,
    interposer,
    math_library,
    missing_function,
]


def make_modules(count: int, random: Random) -> list[Module]:
    roles = [OBJECT, MEMBER, OPTIONAL, OBJECT, MEMBER]
    return [Module(f"unit{n}", roles[n % len(roles)], random.random() < 0.5) for n in range(count)]


def make_variants(modules: list[Module], count: int, random: Random) -> dict[Module, list[Variant]]:
    """Each variant is a few steps from the one before it. The first ones link together."""
    variants = {}
    for module in modules:
        features = C_FEATURES + CXX_FEATURES * 2 * module.is_cxx
        chain = [{feature: random.getrandbits(32) for feature in features if random.random() < 0.35}]
        while len(chain) < count:
            variant = dict(chain[-1])
            for feature in random.sample(features, random.randint(1, 4)):
                if variant.pop(feature, None) is None or random.random() < 0.4:
                    variant[feature] = random.getrandbits(32)
            chain.append(variant)
        variants[module] = chain
    later = [variant for chain in variants.values() for variant in chain[1:]]
    for feature, variant in zip(RARE_FEATURES, random.sample(later, len(RARE_FEATURES)), strict=True):
        variant[feature] = random.getrandbits(32)
    return variants


def header_text(modules: list[Module], version: int) -> str:
    declarations = "\n".join(DECLARATIONS.format(module.name) for module in modules)
    return HEADER.format(scale=3 + 1000 * version, spare_words=1 + 2 * version, declarations=declarations)


def module_text(module: Module, modules: list[Module], variant: Variant) -> str:
    source = Source(module, modules)
    source.define('#include "program.h"')
    source.define("struct record $_record = {{0}, SCALE};\nTHREAD_LOCAL unsigned $_local = SCALE;")
    source.define("KEPT unsigned $_spare(unsigned x) { return x + SCALE; }")
    for feature, seed in variant.items():
        source.random.seed(seed)
        feature(source)
    source.define("unsigned $_run(unsigned depth)\n{\nunsigned x = depth;")
    source.definitions += [*source.statements, "return x;\n}"]
    if module.role != MEMBER:
        source.define('__attribute__((used, retain, section("entries")))')
        source.define('static const struct entry $_entry = {"$", $_run};')
    return "\n".join(source.definitions) + "\n"
