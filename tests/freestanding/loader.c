// A small dynamic loader, so that every target's linked files can run with no C library.
//
// It reads a program from descriptor 3 and perhaps a library from descriptor 4, binds them at once, gives
// them thread-local storage, and calls the program's entry point. It is linked with .space at the address
// where a position-dependent program is.
#include "system.h"

#include <elf.h>
#include <stddef.h>

#if __SIZEOF_POINTER__ == 8
#define ELF(name) Elf64_##name
#define TYPE_OF ELF64_R_TYPE
#define SYMBOL_OF ELF64_R_SYM
#else
#define ELF(name) Elf32_##name
#define TYPE_OF ELF32_R_TYPE
#define SYMBOL_OF ELF32_R_SYM
#endif

// Each psABI's numbers for the dynamic relocations, where its thread pointer is from the first module's
// block, and how to set that.
#define TYPES(absolute, got, plt, copy, relative, irelative, module, module_offset, thread_offset,           \
              descriptor)                                                                                    \
    enum {                                                                                                   \
        ABSOLUTE = (absolute),                                                                               \
        GOT = (got),                                                                                         \
        PLT = (plt),                                                                                         \
        COPY = (copy),                                                                                       \
        RELATIVE = (relative),                                                                               \
        IRELATIVE = (irelative),                                                                             \
        MODULE = (module),                                                                                   \
        MODULE_OFFSET = (module_offset),                                                                     \
        THREAD_OFFSET = (thread_offset),                                                                     \
        DESCRIPTOR = (descriptor)                                                                            \
    }
#if defined(__aarch64__)
TYPES(257, 1025, 1026, 1024, 1027, 1032, 1028, 1029, 1030, 1031);
#define POINTER_FROM_BLOCK(size) (-16)
#define SET_POINTER(value) __asm__ volatile("msr tpidr_el0, %0" : : "r"(value))
__asm__("resolve_descriptor: ldr x0, [x0, 8]; ret");
#elif defined(__arm__)
TYPES(2, 21, 22, 20, 23, 160, 17, 18, 19, -1);
#define POINTER_FROM_BLOCK(size) (-8)
#define SET_POINTER(value) system_call(0xf0005, (long)(value), 0, 0)
#elif defined(__riscv)
#define IS_64 (__riscv_xlen == 64)
TYPES(1 + IS_64, -1, 5, 4, 3, 58, 6 + IS_64, 8 + IS_64, 10 + IS_64, 12);
#define MODULE_BIAS 0x800
#define SET_POINTER(value) __asm__ volatile("mv tp, %0" : : "r"(value))
#if IS_64
__asm__("resolve_descriptor: ld a0, 8(a0); jr t0");
#else
__asm__("resolve_descriptor: lw a0, 4(a0); jr t0");
#endif
#elif defined(__loongarch__)
TYPES(2, -1, 5, 4, 3, 12, 7, 9, 11, 14);
#define SET_POINTER(value) __asm__ volatile("move $tp, %0" : : "r"(value))
__asm__("resolve_descriptor: ld.d $a0, $a0, 8; ret");
#elif defined(__s390x__)
TYPES(22, 10, 11, 9, 12, 61, 54, 55, 56, -1);
#define POINTER_FROM_BLOCK(size) (size)
#define SET_POINTER(value) __asm__ volatile("sar %%a0, %0; sar %%a1, %1" : : "r"((value) >> 32), "r"(value))
#else // 64-bit PowerPC
TYPES(38, 20, 21, 19, 22, 248, 68, 78, 73, -1);
#define MODULE_BIAS 0x8000
#define POINTER_FROM_BLOCK(size) 0x7000
#define SET_POINTER(value) __asm__ volatile("mr 13, %0" : : "r"(value))
#endif
#ifndef MODULE_BIAS
#define MODULE_BIAS 0
#endif
#ifndef POINTER_FROM_BLOCK
#define POINTER_FROM_BLOCK(size) 0
#endif
#if defined(__powerpc64__) && _CALL_ELF == 1
#define SLOT_WORDS 3
#else
#define SLOT_WORDS 1
#endif

#define MODULE_ROOM 0x80000
#define BLOCK_ROOM 0x4000

typedef unsigned long Word;

typedef struct {
    char *base, *block;
    Word tags[DT_NUM];
    Word entry, block_size;
} Module;

__asm__(".pushsection .space,\"awx\",%nobits\n.globl space\nspace: .zero 0x100000\n.popsection");
extern char space[];
__attribute__((weak)) void resolve_descriptor(void);
static Module modules[2];
static _Alignas(64) char blocks[2][BLOCK_ROOM];
// By module number, what __tls_get_addr adds an offset to.
static Word origins[3];
static Word thread_pointer;

static void copy(volatile char *to, const char *from, Word size)
{
    while (size--)
        *to++ = *from++;
}

static void load(int index)
{
    static _Alignas(8) char file[MODULE_ROOM];
    Module *module = &modules[index];
    if (system_call(SYSTEM_READ, 3 + index, (long)file, sizeof file) <= 0)
        return;
    const ELF(Ehdr) *header = (void *)file;
    module->base = header->e_type == ET_DYN ? space + (ptrdiff_t)index * MODULE_ROOM : NULL;
    module->block = blocks[index];
    module->entry = (Word)module->base + header->e_entry;
    const ELF(Phdr) *segment = (void *)(file + header->e_phoff);
    for (int left = header->e_phnum; left; left--, segment++) {
        if (segment->p_type == PT_LOAD || segment->p_type == PT_TLS)
            copy(segment->p_type == PT_TLS ? module->block : module->base + segment->p_vaddr,
                 file + segment->p_offset, segment->p_filesz);
        if (segment->p_type == PT_TLS)
            module->block_size = (segment->p_memsz + segment->p_align - 1) & -segment->p_align;
        for (const ELF(Dyn) *tag = (void *)(file + segment->p_offset);
             segment->p_type == PT_DYNAMIC && tag->d_tag; tag++)
            if (tag->d_tag < DT_NUM)
                module->tags[tag->d_tag] = tag->d_un.d_val;
    }
    origins[index + 1] = (Word)module->block + MODULE_BIAS;
}

static const ELF(Sym) * symbol_at(const Module *module, Word index)
{
    return (const ELF(Sym) *)(void *)(module->base + module->tags[DT_SYMTAB]) + index;
}

static const char *name_of(const Module *module, const ELF(Sym) * symbol)
{
    return module->base + module->tags[DT_STRTAB] + symbol->st_name;
}

static int same_name(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

// An undefined symbol with a value is a function's address, but no place to call.
static const ELF(Sym) * look_up(const char *name, Word type, const Module **owner)
{
    for (*owner = &modules[type == COPY]; *owner < modules + 2; ++*owner) {
        for (const ELF(Sym) *symbol = symbol_at(*owner, 1);
             (const char *)symbol < name_of(*owner, symbol_at(*owner, 0)); symbol++)
            if ((symbol->st_shndx || (symbol->st_value && type != PLT)) &&
                same_name(name, name_of(*owner, symbol)))
                return symbol;
    }
    return NULL;
}

static void relocate(const Module *module, const ELF(Rela) * reloc, int has_addend)
{
    Word type = TYPE_OF(reloc->r_info), *place = (void *)(module->base + reloc->r_offset);
    Word addend = has_addend ? (Word)reloc->r_addend : type == PLT || type == GOT ? 0 : *place;
    const Module *owner = module;
    const ELF(Sym) *symbol = symbol_at(module, SYMBOL_OF(reloc->r_info));
    if (symbol->st_name && !(symbol = look_up(name_of(module, symbol), type, &owner))) {
        *place = 0;
        return;
    }
    Word address = (Word)owner->base + symbol->st_value + addend;
    Word from_thread = (Word)owner->block + symbol->st_value + addend - thread_pointer;
    int fills_slot = type == PLT || (SLOT_WORDS > 1 && type == R_PPC64_JMP_IREL);
    if (type == IRELATIVE || (fills_slot && type != PLT) || ELF32_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        address = ((Word (*)(void))address)();
    if (type == COPY || (fills_slot && SLOT_WORDS > 1)) {
        copy((char *)place, (char *)address, type == COPY ? symbol->st_size : SLOT_WORDS * sizeof(Word));
    } else if (type == ABSOLUTE || type == GOT || type == PLT || type == RELATIVE || type == IRELATIVE) {
        *place = address;
    } else if (type == MODULE || type == MODULE_OFFSET) {
        *place = type == MODULE ? (Word)(owner - modules) + 1 : symbol->st_value + addend - MODULE_BIAS;
    } else if (type == THREAD_OFFSET) {
        *place = from_thread;
    } else if (type == (Word)DESCRIPTOR) {
        place[0] = (Word)resolve_descriptor;
        place[1] = from_thread;
    } else {
        say("unknown relocation\n");
    }
}

static void relocate_all(const Module *module, int table, int size)
{
    int has_addend = table == DT_RELA || (table == DT_JMPREL && module->tags[DT_PLTREL] == DT_RELA);
    for (Word at = 0; at < module->tags[size]; at += (has_addend ? 3 : 2) * sizeof(Word))
        relocate(module, (void *)(module->base + module->tags[table] + at), has_addend);
}

void _start(void);
void _start(void)
{
    load(0);
    load(1);
    thread_pointer = (Word)blocks[0] + (Word)POINTER_FROM_BLOCK(modules[0].block_size);
    SET_POINTER(thread_pointer);
    for (int i = 2; i--;) {
        relocate_all(&modules[i], DT_RELA, DT_RELASZ);
        relocate_all(&modules[i], DT_REL, DT_RELSZ);
    }
    for (int i = 2; i--;)
        relocate_all(&modules[i], DT_JMPREL, DT_PLTRELSZ);
    quit(((int (*)(const Word *, Word))modules[0].entry)(origins, thread_pointer));
}
