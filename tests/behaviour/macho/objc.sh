# Objective-C: selector stubs, relative method lists and merged categories, run on a small runtime.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

cat >root.h <<'END'
void print_class(void *class);
@protocol First @end
@protocol Second @end
__attribute__((objc_root_class)) @interface Root { void *isa; } + (void *)self; @end
@interface Far : Root @end
@interface Near : Root <First> @property(readonly) int own; @end
@interface Bare : Root @end
@interface Root (Declared) + (int)which; + (int)added; + (int)early; - (int)size; @end
END
objc_compile() { macho_compile "$1" -include ../root.h -w "${@:2}"; }

# How many categories the runtime must still attach.
categories() { echo $((0x0$(llvm-objdump-22 -h "$1" | awk '$2 == "__objc_catlist" { print $3 }') / 8)); }

classes() {
    objc_compile far.m <<<'@implementation Root + (void *)self { return self; } @end @implementation Far + (int)which { return 0; } @end'
    objc_compile near.m <<'END'
@implementation Near + (int)which { return 1; } - (int)own { return 2; } @end
@implementation Bare @end
@interface Near (A) <Second> @property(readonly) int size; @property(class, readonly) int added; @end
@implementation Near (A) + (int)which { return 3; } + (int)added { return 4; } - (int)size { return 5; } @end
@interface Far (A) <First> @end
@implementation Far (A) + (int)which { return 6; } + (int)early { return 7; } @end
END
    objc_compile main.m <<'END'
@implementation Near (B) + (int)which { return 8; } @end
@interface Far (B) <Second> @property(readonly) int size; @end
@implementation Far (B) + (int)which { return 9; } - (int)size { return 10; } @end
@implementation Bare (B) + (int)added { return 11; } @end
int main(void) {
    void *near = [Near self], *far = [Far self];
    printf("%d %d %d %d %d %d %d\n", [Near which], [Near added], [(id)&near size], [Far which], [Far early],
           [(id)&far size], [Bare added]);
    print_class(near), print_class((void *)(*(long *)near & 0xffffffffffff)), print_class(far);
}
END
    expected='8 4 5 9 7 10 11
<First> <Second> @own @size own/i size/i
<First> <Second> @added added/i which/i
<First> <Second> @size size/i'
    macho_link libfar.dylib -dylib far.o -lobjc
    has __objc_methlist macho_show libfar.dylib sections

    # ld64 does not sign the pointers to merged lists.
    [[ $ARCH != arm64e ]] || REFERENCES=''
    # ld64 merges categories whatever it is told, so only what its programs do is compared.
    export MACHO_IGNORE='ld64:rebases ld64:binds ld64:symbols ld64:sections'
    # ld64.lld repeats selector references for relative lists.
    MACHO_IGNORE+=' lld:rebases' links_and_prints "$expected" near.o main.o libfar.dylib -lobjc -objc_relative_method_lists
    same 5 "$(categories exe)"
    has __objc_methlist macho_show exe sections
    links_and_prints "$expected" near.o main.o libfar.dylib -lobjc -no_objc_relative_method_lists -dead_strip
    lacks __objc_methlist macho_show exe sections

    # Each linker has its own names for merged lists, and in ld64.lld's the wrong method wins.
    REFERENCES=${REFERENCES% lld}
    for lists in -objc_relative_method_lists -no_objc_relative_method_lists; do
        links_and_prints "$expected" near.o main.o libfar.dylib -lobjc -objc_category_merging $lists
        same 1 "$(categories exe)"
        lacks 'CATEGORY.*Near' llvm-nm-22 exe
    done

    # A category with +load stays, and so must the later ones that override it.
    objc_compile load.m <<<'@implementation Near (Load) + (void)load { puts("load"); } + (int)which { return 12; } @end'
    REFERENCES='' links_and_prints "load"$'\n'"${expected/added\/i/added/i load/v}" near.o load.o main.o libfar.dylib -lobjc \
        -objc_category_merging -dead_strip
    same 3 "$(categories exe)"
}
on_each_cpu classes arm64:13.0 x86_64:11.0 arm64e:13.0

stubs() {
    # ld64 does not count stubs as functions, and ld64.lld repeats selector references.
    export MACHO_IGNORE='code lld:rebases'
    objc_compile far.m <<<'@implementation Root + (int)twice:(int)n { return 2 * n; } + (void *)self { return self; } @end'
    objc_compile main.m <<'END'
int twice(void *, void *, int) __asm__("_objc_msgSend$twice:");
void *itself(void *) __asm__("_objc_msgSend$self");
int unused(void *) __asm__("_objc_msgSend$unused");
int dead(void) { return unused(0); }
int main(void) { printf("%d\n", twice(itself([Root self]), 0, 21)); }
END
    macho_link libfar.dylib -dylib far.o -lobjc
    links_and_prints 42 main.o libfar.dylib -lobjc -dead_strip
    lacks unused llvm-strings-22 exe
    # ld64's small stubs work only for arm64.
    [[ $ARCH == arm64 ]] || REFERENCES=''
    links_and_prints 42 main.o libfar.dylib -lobjc -objc_stubs_small
    has '__objc_stubs +00000024' llvm-objdump-22 -h exe
    refuses _objc_msgSend main.o libfar.dylib
}
on_each_cpu stubs arm64:13.0 x86_64:11.0 arm64e:13.0
