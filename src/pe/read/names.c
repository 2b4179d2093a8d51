// The specification's names for numbers.
#include "passes/records.h"
#include "pe/read/reader.h"

const char *coff_relocation_name(Arena *arena, uint32_t machine, uint32_t type)
{
    switch (machine) {
    case COFF_MACHINE_I386:
        return name_of_number(
            arena, "IMAGE_REL_I386_",
            "ABSOLUTE DIR16 REL16 - - - DIR32 DIR32NB - SEG12 SECTION SECREL TOKEN SECREL7 - - - - - - REL32",
            type);
    case COFF_MACHINE_AMD64:
        return name_of_number(
            arena, "IMAGE_REL_AMD64_",
            "ABSOLUTE ADDR64 ADDR32 ADDR32NB REL32 REL32_1 REL32_2 REL32_3 REL32_4 REL32_5 SECTION SECREL "
            "SECREL7 TOKEN SREL32 PAIR SSPAN32",
            type);
    case COFF_MACHINE_ARM64:
    case COFF_MACHINE_ARM64EC:
        return name_of_number(
            arena, "IMAGE_REL_ARM64_",
            "ABSOLUTE ADDR32 ADDR32NB BRANCH26 PAGEBASE_REL21 REL21 PAGEOFFSET_12A PAGEOFFSET_12L SECREL "
            "SECREL_LOW12A SECREL_HIGH12A SECREL_LOW12L TOKEN SECTION ADDR64 BRANCH19 BRANCH14 REL32",
            type);
    default:
        return NULL;
    }
}

const char *pe_base_relocation_name(Arena *arena, uint32_t type)
{
    return name_of_number(arena, "IMAGE_REL_BASED_", "ABSOLUTE HIGH LOW HIGHLOW HIGHADJ - - - - - DIR64",
                          type);
}

const char *pe_directory_name(Arena *arena, uint32_t index)
{
    return name_of_number(
        arena, "",
        "EXPORT IMPORT RESOURCE EXCEPTION SECURITY BASERELOC DEBUG ARCHITECTURE GLOBALPTR TLS LOAD_CONFIG "
        "BOUND_IMPORT IAT DELAY_IMPORT COM_DESCRIPTOR",
        index);
}
