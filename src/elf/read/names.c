#include "elf/read/names.h"

#include "elf/arch/loongarch/loongarch.h"
#include "elf/arch/riscv/riscv.h"
#include "elf/reloc/reloc.h"

// Names lie within the rows, so that the tables need no relocation when the linker starts.
typedef struct {
    uint32_t number;
    char name[28];
} Name;

static const char *find_name(const Name *names, size_t count, uint32_t number)
{
    for (size_t i = 0; i < count; i++)
        if (names[i].number == number)
            return names[i].name;
    return NULL;
}

const char *elf_architecture_name(uint16_t machine, ElfForm form)
{
    switch (machine) {
    case EM_X86_64:
        return form.is_64 ? "x86_64" : "x32";
    case EM_386:
        return "i386";
    case EM_AARCH64:
        return form.big_endian ? "aarch64_be" : "aarch64";
    case EM_ARM:
        return form.big_endian ? "armeb" : "arm";
    case EM_RISCV:
        return form.is_64 ? "riscv64" : "riscv32";
    case EM_PPC64:
        return form.big_endian ? "powerpc64" : "powerpc64le";
    case EM_S390:
        return form.is_64 ? "s390x" : "s390";
    case EM_LOONGARCH:
        return form.is_64 ? "loongarch64" : "loongarch32";
    case EM_68K:
        return "m68k";
    default:
        return NULL;
    }
}

#define ROW(prefix, name) {prefix##name, #name}

const char *elf_section_type_name(uint16_t machine, uint32_t type)
{
    static const Name names[] = {
        ROW(SHT_, NULL),         ROW(SHT_, PROGBITS),      ROW(SHT_, SYMTAB),     ROW(SHT_, STRTAB),
        ROW(SHT_, RELA),         ROW(SHT_, HASH),          ROW(SHT_, DYNAMIC),    ROW(SHT_, NOTE),
        ROW(SHT_, NOBITS),       ROW(SHT_, REL),           ROW(SHT_, DYNSYM),     ROW(SHT_, INIT_ARRAY),
        ROW(SHT_, FINI_ARRAY),   ROW(SHT_, PREINIT_ARRAY), ROW(SHT_, GROUP),      ROW(SHT_, SYMTAB_SHNDX),
        ROW(SHT_, RELR),         ROW(SHT_, CREL),          ROW(SHT_, GNU_HASH),   ROW(SHT_, GNU_verdef),
        ROW(SHT_, GNU_verneed),  ROW(SHT_, GNU_versym),    ROW(SHT_, GNU_SFRAME), ROW(SHT_, GNU_ATTRIBUTES),
        ROW(SHT_, LLVM_ADDRSIG),
    };
    if (machine == EM_X86_64 && type == SHT_X86_64_UNWIND)
        return "X86_64_UNWIND";
    return find_name(names, COUNT_OF(names), type);
}

const char *elf_segment_type_name(uint32_t type)
{
    static const Name names[] = {
        ROW(PT_, NULL),      ROW(PT_, LOAD),      ROW(PT_, DYNAMIC),      ROW(PT_, INTERP),
        ROW(PT_, NOTE),      ROW(PT_, PHDR),      ROW(PT_, TLS),          ROW(PT_, GNU_EH_FRAME),
        ROW(PT_, GNU_STACK), ROW(PT_, GNU_RELRO), ROW(PT_, GNU_PROPERTY),
    };
    return find_name(names, COUNT_OF(names), type);
}

// An architecture's table has the relocations that objects hold. This has the rest: the loader's.
#define TYPE(machine, name) {(uint32_t)(machine) << 16 | (name), #name}

static const char *loader_relocation_name(uint16_t machine, uint32_t type)
{
    // clang-format off
    static const Name names[] = {
        TYPE(EM_X86_64, R_X86_64_COPY), TYPE(EM_X86_64, R_X86_64_GLOB_DAT),
        TYPE(EM_X86_64, R_X86_64_JUMP_SLOT), TYPE(EM_X86_64, R_X86_64_RELATIVE),
        TYPE(EM_X86_64, R_X86_64_IRELATIVE), TYPE(EM_X86_64, R_X86_64_DTPMOD64),
        TYPE(EM_X86_64, R_X86_64_TLSDESC),
        TYPE(EM_386, R_386_COPY), TYPE(EM_386, R_386_GLOB_DAT),
        TYPE(EM_386, R_386_RELATIVE), TYPE(EM_386, R_386_IRELATIVE),
        TYPE(EM_386, R_386_TLS_DTPMOD32), TYPE(EM_386, R_386_TLS_DTPOFF32),
        TYPE(EM_386, R_386_TLS_TPOFF), TYPE(EM_386, R_386_TLS_TPOFF32),
        TYPE(EM_386, R_386_TLS_DESC),
        TYPE(EM_AARCH64, R_AARCH64_COPY), TYPE(EM_AARCH64, R_AARCH64_GLOB_DAT),
        TYPE(EM_AARCH64, R_AARCH64_JUMP_SLOT), TYPE(EM_AARCH64, R_AARCH64_RELATIVE),
        TYPE(EM_AARCH64, R_AARCH64_IRELATIVE), TYPE(EM_AARCH64, R_AARCH64_TLS_DTPMOD),
        TYPE(EM_AARCH64, R_AARCH64_TLS_DTPREL), TYPE(EM_AARCH64, R_AARCH64_TLS_TPREL),
        TYPE(EM_AARCH64, R_AARCH64_TLSDESC),
        TYPE(EM_ARM, R_ARM_COPY), TYPE(EM_ARM, R_ARM_GLOB_DAT),
        TYPE(EM_ARM, R_ARM_JUMP_SLOT), TYPE(EM_ARM, R_ARM_RELATIVE),
        TYPE(EM_ARM, R_ARM_IRELATIVE), TYPE(EM_ARM, R_ARM_TLS_DTPMOD32),
        TYPE(EM_ARM, R_ARM_TLS_DTPOFF32), TYPE(EM_ARM, R_ARM_TLS_TPOFF32),
        TYPE(EM_ARM, R_ARM_TLS_DESC),
        TYPE(EM_RISCV, R_RISCV_COPY), TYPE(EM_RISCV, R_RISCV_JUMP_SLOT),
        TYPE(EM_RISCV, R_RISCV_RELATIVE), TYPE(EM_RISCV, R_RISCV_IRELATIVE),
        TYPE(EM_RISCV, R_RISCV_TLS_DTPMOD32), TYPE(EM_RISCV, R_RISCV_TLS_DTPMOD64),
        TYPE(EM_RISCV, R_RISCV_TLS_TPREL32), TYPE(EM_RISCV, R_RISCV_TLS_TPREL64),
        TYPE(EM_LOONGARCH, R_LARCH_COPY), TYPE(EM_LOONGARCH, R_LARCH_JUMP_SLOT),
        TYPE(EM_LOONGARCH, R_LARCH_RELATIVE), TYPE(EM_LOONGARCH, R_LARCH_IRELATIVE),
        TYPE(EM_LOONGARCH, R_LARCH_TLS_DTPMOD64), TYPE(EM_LOONGARCH, R_LARCH_TLS_TPREL64),
        TYPE(EM_PPC64, R_PPC64_COPY), TYPE(EM_PPC64, R_PPC64_GLOB_DAT),
        TYPE(EM_PPC64, R_PPC64_JMP_SLOT), TYPE(EM_PPC64, R_PPC64_RELATIVE),
        TYPE(EM_PPC64, R_PPC64_IRELATIVE), TYPE(EM_PPC64, R_PPC64_JMP_IREL),
        TYPE(EM_PPC64, R_PPC64_DTPMOD64),
        TYPE(EM_S390, R_390_COPY), TYPE(EM_S390, R_390_GLOB_DAT),
        TYPE(EM_S390, R_390_JMP_SLOT), TYPE(EM_S390, R_390_RELATIVE),
        TYPE(EM_S390, R_390_IRELATIVE), TYPE(EM_S390, R_390_TLS_DTPMOD),
        TYPE(EM_S390, R_390_TLS_DTPOFF), TYPE(EM_S390, R_390_TLS_TPOFF),
        TYPE(EM_68K, R_68K_COPY), TYPE(EM_68K, R_68K_GLOB_DAT),
        TYPE(EM_68K, R_68K_JMP_SLOT), TYPE(EM_68K, R_68K_RELATIVE),
        TYPE(EM_68K, R_68K_TLS_DTPMOD32), TYPE(EM_68K, R_68K_TLS_DTPREL32),
        TYPE(EM_68K, R_68K_TLS_TPREL32),
        // <elf.h> may have another name for these, or none.
        {EM_386 << 16 | R_386_JMP_SLOT, "R_386_JUMP_SLOT"},
        {EM_RISCV << 16 | RISCV_TLSDESC, "R_RISCV_TLSDESC"},
        {EM_LOONGARCH << 16 | LARCH_TLS_DESC64, "R_LARCH_TLS_DESC64"},
    };
    // clang-format on
    return type > UINT16_MAX ? NULL : find_name(names, COUNT_OF(names), (uint32_t)machine << 16 | type);
}

const char *elf_relocation_name(uint16_t machine, ElfForm form, uint32_t type)
{
    const Target *target = target_by_machine(machine, form);
    const char *name = target ? reloc_spec(target->relocs, type)->name : NULL;
    return name && name[0] ? name : loader_relocation_name(machine, type);
}
