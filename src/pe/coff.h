// The records of COFF objects and PE images, as the PE format specification lays them out. They are
// little-endian, and may lie at any alignment.
#pragma once

#include "base/bytes.h"

#define COFF_RECORD struct __attribute__((packed, may_alias))

enum {
    COFF_MACHINE_NONE = 0,
    COFF_MACHINE_I386 = 0x14c,
    COFF_MACHINE_ARMNT = 0x1c4,
    COFF_MACHINE_AMD64 = 0x8664,
    COFF_MACHINE_ARM64EC = 0xa641,
    COFF_MACHINE_ARM64X = 0xa64e,
    COFF_MACHINE_ARM64 = 0xaa64,
};

enum {
    COFF_FILE_RELOCS_STRIPPED = 0x1,
    COFF_FILE_EXECUTABLE = 0x2,
    COFF_FILE_LINE_NUMBERS_STRIPPED = 0x4,
    COFF_FILE_LOCAL_SYMBOLS_STRIPPED = 0x8,
    COFF_FILE_LARGE_ADDRESS_AWARE = 0x20,
    COFF_FILE_32_BIT = 0x100,
    COFF_FILE_DEBUG_STRIPPED = 0x200,
    COFF_FILE_DLL = 0x2000,
};

typedef COFF_RECORD
{
    uint16_t machine, section_count;
    uint32_t time_stamp, symbols_offset, symbol_count;
    uint16_t optional_header_size, flags;
}
CoffHeader;

// The header of an object with 32-bit section numbers.
#define COFF_BIG_CLASS "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
typedef COFF_RECORD
{
    uint16_t zero, all_ones, version, machine;
    uint32_t time_stamp;
    uint8_t class_id[16];
    uint32_t unused[4];
    uint32_t section_count, symbols_offset, symbol_count;
}
CoffBigHeader;

// A member of a short import library. The symbol's name and the DLL's follow, and then any export name.
typedef COFF_RECORD
{
    uint16_t zero, all_ones, version, machine;
    uint32_t time_stamp, names_size;
    uint16_t ordinal_or_hint;
    uint16_t types; // two bits of COFF_IMPORT_, then three of COFF_NAME_
}
CoffImportHeader;

enum { COFF_IMPORT_CODE, COFF_IMPORT_DATA, COFF_IMPORT_CONSTANT };
enum { COFF_NAME_ORDINAL, COFF_NAME_AS_IS, COFF_NAME_NO_PREFIX, COFF_NAME_UNDECORATE, COFF_NAME_EXPORT_AS };

#define COFF_SECTION_CODE 0x20u
#define COFF_SECTION_DATA 0x40u
#define COFF_SECTION_ZEROS 0x80u
#define COFF_SECTION_INFO 0x200u
#define COFF_SECTION_REMOVE 0x800u
#define COFF_SECTION_COMDAT 0x1000u
#define COFF_SECTION_ALIGNMENT 0xf00000u    // 1 more than the logarithm; 0 for the default
#define COFF_SECTION_MANY_RELOCS 0x1000000u // the first relocation's offset is the count, itself included
#define COFF_SECTION_DISCARDABLE 0x2000000u
#define COFF_SECTION_NOT_CACHED 0x4000000u
#define COFF_SECTION_NOT_PAGED 0x8000000u
#define COFF_SECTION_SHARED 0x10000000u
#define COFF_SECTION_EXECUTE 0x20000000u
#define COFF_SECTION_READ 0x40000000u
#define COFF_SECTION_WRITE 0x80000000u
#define COFF_ALIGNMENT_SHIFT 20
#define COFF_NAME_SIZE 8

typedef COFF_RECORD
{
    char name[COFF_NAME_SIZE]; // or an offset in the string table: "/" and decimal, or "//" and base 64
    uint32_t virtual_size, rva;
    uint32_t size, offset;
    uint32_t relocs_offset, lines_offset;
    uint16_t reloc_count, line_count;
    uint32_t flags;
}
CoffSection;

// For a name that starts with "/". UINT64_MAX if it is not valid.
uint64_t coff_long_name_offset(const char *field);

typedef COFF_RECORD
{
    uint32_t offset, symbol;
    uint16_t type;
}
CoffReloc;

enum { COFF_UNDEFINED = 0, COFF_ABSOLUTE = -1, COFF_DEBUG = -2 };
// Higher 16-bit section numbers are negative.
#define COFF_LAST_SECTION 0xfeff
#define COFF_TYPE_FUNCTION 0x20

enum {
    COFF_CLASS_EXTERNAL = 2,
    COFF_CLASS_STATIC = 3,
    COFF_CLASS_LABEL = 6,
    COFF_CLASS_FILE = 103,
    COFF_CLASS_SECTION = 104,
    COFF_CLASS_WEAK = 105,
};

typedef COFF_RECORD
{
    char name[COFF_NAME_SIZE]; // or four zeros and an offset in the string table
    uint32_t value;
    uint16_t section, type;
    uint8_t storage_class, aux_count;
}
CoffSymbol;

typedef COFF_RECORD
{
    char name[COFF_NAME_SIZE];
    uint32_t value;
    int32_t section;
    uint16_t type;
    uint8_t storage_class, aux_count;
}
CoffBigSymbol;

// A symbol record of either size.
typedef struct {
    uint32_t value;
    int32_t section;
    uint16_t type;
    uint8_t storage_class, aux_count;
} PeRecord;

ALWAYS_INLINE PeRecord coff_record(const void *raw, unsigned size)
{
    if (UNLIKELY(size == sizeof(CoffBigSymbol))) {
        const CoffBigSymbol *big = raw;
        return (PeRecord){big->value, big->section, big->type, big->storage_class, big->aux_count};
    }
    const CoffSymbol *small = raw;
    return (PeRecord){small->value,
                      small->section > COFF_LAST_SECTION ? (int16_t)small->section : small->section,
                      small->type, small->storage_class, small->aux_count};
}

enum {
    COFF_SELECT_UNIQUE = 1,
    COFF_SELECT_ANY,
    COFF_SELECT_SAME_SIZE,
    COFF_SELECT_EXACT,
    COFF_SELECT_ASSOCIATIVE,
    COFF_SELECT_LARGEST,
    COFF_SELECT_NEWEST,
};

// Follows a section's own symbol.
typedef COFF_RECORD
{
    uint32_t size;
    uint16_t reloc_count, line_count;
    uint32_t checksum;
    uint16_t parent;
    uint8_t selection, unused;
    uint16_t parent_high; // only in a big object
}
CoffSectionAux;

enum { COFF_WEAK_NO_LIBRARY = 1, COFF_WEAK_LIBRARY, COFF_WEAK_ALIAS };

// Follows a weak external.
typedef COFF_RECORD
{
    uint32_t fallback, search;
}
CoffWeakAux;

// Images.

#define PE_SIGNATURE_POINTER 0x3c // where the DOS header says where "PE\0\0" and the CoffHeader are
enum { PE_MAGIC_32 = 0x10b, PE_MAGIC_64 = 0x20b };
enum { PE_SUBSYSTEM_NATIVE = 1, PE_SUBSYSTEM_WINDOWS = 2, PE_SUBSYSTEM_CONSOLE = 3, PE_SUBSYSTEM_POSIX = 7 };

// What the 32- and 64-bit optional headers have in the same places. Four words follow (the stack's and the
// heap's reserve and commit), then the loader flags, the count of directories, and the directories.
typedef COFF_RECORD
{
    uint16_t magic;
    uint8_t linker_major, linker_minor;
    uint32_t code_size, data_size, zeros_size;
    uint32_t entry, code_start;
    union __attribute__((packed)) {
        uint64_t base_64;
        struct __attribute__((packed)) {
            uint32_t data_start, base_32;
        };
    };
    uint32_t section_alignment, file_alignment;
    uint16_t os_major, os_minor, image_major, image_minor, subsystem_major, subsystem_minor;
    uint32_t reserved, image_size, headers_size, checksum;
    uint16_t subsystem, dll_flags;
}
PeOptionalHeader;

static inline uint32_t pe_directories_offset(bool is_64)
{
    return (uint32_t)sizeof(PeOptionalHeader) + (is_64 ? 40 : 24);
}

typedef COFF_RECORD
{
    uint32_t rva, size;
}
PeDirectory;

enum {
    PE_DIRECTORY_EXPORTS = 0,
    PE_DIRECTORY_IMPORTS = 1,
    PE_DIRECTORY_RESOURCES = 2,
    PE_DIRECTORY_EXCEPTIONS = 3,
    PE_DIRECTORY_BASE_RELOCS = 5,
    PE_DIRECTORY_DEBUG = 6,
    PE_DIRECTORY_TLS = 9,
    PE_DIRECTORY_LOAD_CONFIG = 10,
    PE_DIRECTORY_IMPORT_ADDRESSES = 12,
    PE_DIRECTORY_DELAY_IMPORTS = 13,
    PE_DIRECTORY_COUNT = 16,
};

typedef COFF_RECORD
{
    uint32_t flags, time_stamp;
    uint16_t major_version, minor_version;
    uint32_t image_name, first_ordinal, slot_count, name_count;
    uint32_t slots, names, name_slots;
}
PeExportDirectory;

typedef COFF_RECORD
{
    uint32_t lookups, time_stamp, forwarder_chain, library_name, addresses;
}
PeImportDescriptor;

typedef COFF_RECORD
{
    uint32_t attributes, library_name, handle, addresses, lookups, bound_addresses, unload_addresses,
        time_stamp;
}
PeDelayDescriptor;

enum { PE_DEBUG_CODEVIEW = 2 };

typedef COFF_RECORD
{
    uint32_t flags, time_stamp;
    uint16_t major_version, minor_version;
    uint32_t type, size, rva, offset;
}
PeDebugDirectory;

enum { PE_BASE_PADDING = 0, PE_BASE_32 = 3, PE_BASE_64 = 10 };

_Static_assert(sizeof(CoffHeader) == 20 && sizeof(CoffBigHeader) == 56 && sizeof(CoffSection) == 40 &&
                   sizeof(CoffSymbol) == 18 && sizeof(CoffBigSymbol) == 20 && sizeof(PeOptionalHeader) == 72,
               "the format fixes these sizes");

// Whether it is one of the COFF_MACHINE_ values, other than none.
bool coff_is_known_machine(uint16_t machine);
// Whether a DOS header leads to the signature. What follows that may be cut short.
bool is_pe_image(Bytes bytes);
// Whether it starts as an object or an import record does, for a known machine.
bool is_coff_file(Bytes bytes);
