// A toy compiler, whose link step is one call. It needs no C compiler and writes no object file.
//
//     toy_compiler '6 7 * 2 +' answer && ./answer
//
// The source is an expression in reverse Polish notation. The x86-64 program that it makes prints the value.
#include <elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <veld/veld.h>

// ---- The link step ----

static bool link_program(const void *object, size_t size, const char *output)
{
    veld_input input = {.kind = VELD_INPUT_FILE, .name = "expression.o", .data = object, .size = size};
    veld_toolchain toolchain = {.struct_size = sizeof toolchain};
    veld_link_options options = {
        .struct_size = sizeof options,
        .inputs = &input,
        .input_count = 1,
        .output = output,
        .toolchain = &toolchain, // find the startup files and the C library
    };
    veld_result *result;
    veld_status status = veld_link(&options, &result);
    const veld_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = veld_result_diagnostic(result, i)); i++)
        fprintf(stderr, "toy_compiler: %s\n", diagnostic->text);
    veld_result_free(result);
    return status == VELD_OK;
}

// ---- The rest of the compiler ----

enum { TEXT = 1, RELOCATIONS, SYMBOLS, NAMES, STACK_NOTE, SECTION_COUNT };

typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    Elf64_Sym symbols[3];
    Elf64_Rela call;
    char names[80];
    unsigned char code[4096];
    size_t names_size, code_size;
} Object;

static void emit(Object *object, const void *bytes, size_t size)
{
    memcpy(object->code + object->code_size, bytes, size);
    object->code_size += size;
}

#define EMIT(object, bytes) emit(object, bytes, sizeof(bytes) - 1)

static bool compile(Object *object, char *source)
{
    int depth = 0;
    for (char *word = strtok(source, " "); word; word = strtok(NULL, " ")) {
        char *end;
        long long number = strtoll(word, &end, 10);
        if (object->code_size > sizeof object->code - 64)
            return false;
        if (!*end) {
            EMIT(object, "\x48\xb8"); // movabs $NUMBER, %rax
            emit(object, &number, sizeof number);
            depth++;
        } else if (!word[1] && strchr("+-*", *word) && depth-- >= 2) {
            EMIT(object, "\x59\x58"); // pop %rcx; pop %rax
            emit(object,
                 *word == '+'   ? "\x48\x01\xc8\x90"
                 : *word == '-' ? "\x48\x29\xc8\x90"
                                : "\x48\x0f\xaf\xc1",
                 4);
        } else {
            return false;
        }
        EMIT(object, "\x50"); // push %rax
    }
    // mov (%rsp), %rsi; lea FORMAT(%rip), %rdi; xor %eax, %eax; call printf
    EMIT(object, "\x48\x8b\x34\x24\x48\x8d\x3d\x0b\0\0\0\x31\xc0\xe8\0\0\0\0");
    object->call = (Elf64_Rela){object->code_size - 4, ELF64_R_INFO(2, R_X86_64_PLT32), -4};
    EMIT(object, "\x58\x31\xc0\xc3"
                 "%ld\n\0"); // pop %rax; xor %eax, %eax; ret; and the format
    return depth == 1;
}

static Elf64_Word add_name(Object *object, const char *name)
{
    size_t start = object->names_size + 1;
    memcpy(object->names + start, name, strlen(name));
    object->names_size = start + strlen(name);
    return (Elf64_Word)start;
}

static void describe(Object *object)
{
    object->header = (Elf64_Ehdr){.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                                  .e_type = ET_REL,
                                  .e_machine = EM_X86_64,
                                  .e_version = EV_CURRENT,
                                  .e_shoff = offsetof(Object, sections),
                                  .e_ehsize = sizeof(Elf64_Ehdr),
                                  .e_shentsize = sizeof(Elf64_Shdr),
                                  .e_shnum = SECTION_COUNT,
                                  .e_shstrndx = NAMES};
    object->symbols[1] = (Elf64_Sym){add_name(object, "main"), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, TEXT};
    object->symbols[2] = (Elf64_Sym){add_name(object, "printf"), ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)};
    Elf64_Shdr *sections = object->sections;
    sections[TEXT] = (Elf64_Shdr){add_name(object, ".text"), SHT_PROGBITS,      SHF_ALLOC | SHF_EXECINSTR, 0,
                                  offsetof(Object, code),    object->code_size, .sh_addralign = 16};
    sections[RELOCATIONS] = (Elf64_Shdr){add_name(object, ".rela.text"),
                                         SHT_RELA,
                                         0,
                                         0,
                                         offsetof(Object, call),
                                         sizeof object->call,
                                         SYMBOLS,
                                         TEXT,
                                         8,
                                         sizeof(Elf64_Rela)};
    sections[SYMBOLS] = (Elf64_Shdr){add_name(object, ".symtab"), SHT_SYMTAB, 0, 0, offsetof(Object, symbols),
                                     sizeof object->symbols,      NAMES,      1, 8, sizeof(Elf64_Sym)};
    sections[NAMES] = (Elf64_Shdr){add_name(object, ".strtab"), SHT_STRTAB,          0, 0,
                                   offsetof(Object, names),     sizeof object->names};
    sections[STACK_NOTE] = (Elf64_Shdr){add_name(object, ".note.GNU-stack"), SHT_PROGBITS};
}

int main(int argc, char **argv)
{
    static Object object;
    if (argc != 3 || !compile(&object, argv[1])) {
        fprintf(stderr, "usage: toy_compiler '6 7 * 2 +' OUTPUT\n");
        return 2;
    }
    describe(&object);
    return link_program(&object, sizeof object, argv[2]) ? 0 : 1;
}
