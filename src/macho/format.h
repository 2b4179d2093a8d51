// The records and constants of 64-bit little-endian Mach-O. Records are packed, so they may be read wherever
// they lie in a file. They are in the host's byte order, which must be little-endian; only the headers of
// universal files are big-endian.
#pragma once

#include "base/bytes.h"

#define MACHO_RECORD __attribute__((packed, may_alias))

#define MH_MAGIC 0xfeedfaceU
#define MH_MAGIC_64 0xfeedfacfU
#define FAT_MAGIC 0xcafebabeU
#define FAT_MAGIC_64 0xcafebabfU

#define CPU_TYPE_X86_64 0x01000007U
#define CPU_TYPE_ARM64 0x0100000cU
#define CPU_SUBTYPE_X86_64_ALL 3U
#define CPU_SUBTYPE_X86_64_H 8U
#define CPU_SUBTYPE_ARM64_ALL 0U
#define CPU_SUBTYPE_ARM64E 2U
#define CPU_SUBTYPE_MASK 0xff000000U // capability bits
#define CPU_SUBTYPE_PTRAUTH_ABI 0x80000000U

enum { MH_OBJECT = 1, MH_EXECUTE = 2, MH_DYLIB = 6, MH_BUNDLE = 8, MH_DYLIB_STUB = 9 };

enum {
    MH_NOUNDEFS = 0x1,
    MH_DYLDLINK = 0x4,
    MH_TWOLEVEL = 0x80,
    MH_FORCE_FLAT = 0x100,
    MH_SUBSECTIONS_VIA_SYMBOLS = 0x2000,
    MH_WEAK_DEFINES = 0x8000,
    MH_BINDS_TO_WEAK = 0x10000,
    MH_NO_REEXPORTED_DYLIBS = 0x100000,
    MH_PIE = 0x200000,
    MH_DEAD_STRIPPABLE_DYLIB = 0x400000,
    MH_HAS_TLV_DESCRIPTORS = 0x800000,
    MH_APP_EXTENSION_SAFE = 0x2000000,
};

typedef struct MACHO_RECORD {
    uint32_t magic, cpu_type, cpu_subtype, file_type, command_count, commands_size, flags, reserved;
} MachHeader;

#define LC_REQ_DYLD 0x80000000U
#define LC_SYMTAB 0x2U
#define LC_DYSYMTAB 0xbU
#define LC_LOAD_DYLIB 0xcU
#define LC_ID_DYLIB 0xdU
#define LC_LOAD_DYLINKER 0xeU
#define LC_SUB_FRAMEWORK 0x12U
#define LC_SUB_CLIENT 0x14U
#define LC_LOAD_WEAK_DYLIB (0x18U | LC_REQ_DYLD)
#define LC_SEGMENT_64 0x19U
#define LC_ROUTINES_64 0x1aU
#define LC_UUID 0x1bU
#define LC_RPATH (0x1cU | LC_REQ_DYLD)
#define LC_CODE_SIGNATURE 0x1dU
#define LC_REEXPORT_DYLIB (0x1fU | LC_REQ_DYLD)
#define LC_DYLD_INFO 0x22U
#define LC_DYLD_INFO_ONLY (0x22U | LC_REQ_DYLD)
#define LC_LOAD_UPWARD_DYLIB (0x23U | LC_REQ_DYLD)
#define LC_VERSION_MIN_MACOSX 0x24U
#define LC_VERSION_MIN_IPHONEOS 0x25U
#define LC_FUNCTION_STARTS 0x26U
#define LC_DYLD_ENVIRONMENT 0x27U
#define LC_MAIN (0x28U | LC_REQ_DYLD)
#define LC_DATA_IN_CODE 0x29U
#define LC_SOURCE_VERSION 0x2aU
#define LC_LINKER_OPTION 0x2dU
#define LC_VERSION_MIN_TVOS 0x2fU
#define LC_VERSION_MIN_WATCHOS 0x30U
#define LC_BUILD_VERSION 0x32U
#define LC_DYLD_EXPORTS_TRIE (0x33U | LC_REQ_DYLD)
#define LC_DYLD_CHAINED_FIXUPS (0x34U | LC_REQ_DYLD)

typedef struct MACHO_RECORD {
    uint32_t command, size;
} LoadCommand;

enum { VM_PROT_READ = 1, VM_PROT_WRITE = 2, VM_PROT_EXECUTE = 4 };
enum { SG_NORELOC = 0x4, SG_READ_ONLY = 0x10 };

// A name that fills its field has no NUL.
#define MACHO_NAME_SIZE 16

typedef struct MACHO_RECORD {
    uint32_t command, size;
    char name[MACHO_NAME_SIZE];
    uint64_t address, memory_size, file_offset, file_size;
    uint32_t max_protection, protection, section_count, flags;
} SegmentCommand;

typedef struct MACHO_RECORD {
    char name[MACHO_NAME_SIZE], segment_name[MACHO_NAME_SIZE];
    uint64_t address, size;
    uint32_t offset, align_log2, relocs_offset, reloc_count, flags;
    uint32_t first_indirect, stub_size, reserved;
} MachSectionHeader;

#define SECTION_TYPE 0xffU
enum {
    S_REGULAR,
    S_ZEROFILL,
    S_CSTRING_LITERALS,
    S_4BYTE_LITERALS,
    S_8BYTE_LITERALS,
    S_LITERAL_POINTERS,
    S_NON_LAZY_SYMBOL_POINTERS,
    S_LAZY_SYMBOL_POINTERS,
    S_SYMBOL_STUBS,
    S_MOD_INIT_FUNC_POINTERS,
    S_MOD_TERM_FUNC_POINTERS,
    S_COALESCED,
    S_GB_ZEROFILL,
    S_INTERPOSING,
    S_16BYTE_LITERALS,
    S_DTRACE_DOF,
    S_LAZY_DYLIB_SYMBOL_POINTERS,
    S_THREAD_LOCAL_REGULAR,
    S_THREAD_LOCAL_ZEROFILL,
    S_THREAD_LOCAL_VARIABLES,
    S_THREAD_LOCAL_VARIABLE_POINTERS,
    S_THREAD_LOCAL_INIT_FUNCTION_POINTERS,
    S_INIT_FUNC_OFFSETS,
};
#define S_ATTR_PURE_INSTRUCTIONS 0x80000000U
#define S_ATTR_NO_DEAD_STRIP 0x10000000U
#define S_ATTR_LIVE_SUPPORT 0x08000000U
#define S_ATTR_DEBUG 0x02000000U
#define S_ATTR_SOME_INSTRUCTIONS 0x400U
#define MACHO_CODE_FLAGS (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS)

static inline bool macho_is_zerofill(uint32_t section_flags)
{
    uint32_t type = section_flags & SECTION_TYPE;
    return type == S_ZEROFILL || type == S_GB_ZEROFILL || type == S_THREAD_LOCAL_ZEROFILL;
}

static inline bool macho_is_code(uint32_t section_flags)
{
    return section_flags & MACHO_CODE_FLAGS;
}

typedef struct MACHO_RECORD {
    uint32_t command, size, symbols_offset, symbol_count, strings_offset, strings_size;
} SymtabCommand;

typedef struct MACHO_RECORD {
    uint32_t command, size;
    uint32_t first_local, local_count, first_defined, defined_count, first_undefined, undefined_count;
    uint32_t unused_tables[6];
    uint32_t indirect_offset, indirect_count;
    uint32_t unused_relocs[4];
} DysymtabCommand;

#define INDIRECT_SYMBOL_LOCAL 0x80000000U
#define INDIRECT_SYMBOL_ABS 0x40000000U

typedef struct MACHO_RECORD {
    uint32_t command, size, name_offset, timestamp, current_version, compatibility_version;
} DylibCommand;

// LC_RPATH, LC_LOAD_DYLINKER, LC_SUB_FRAMEWORK and others that hold one string.
typedef struct MACHO_RECORD {
    uint32_t command, size, text_offset;
} TextCommand;

// `count` strings follow.
typedef struct MACHO_RECORD {
    uint32_t command, size, count;
} LinkerOptionCommand;

typedef struct MACHO_RECORD {
    uint32_t offset, size;
} FileRange;

typedef struct MACHO_RECORD {
    uint32_t command, size;
    FileRange data;
} LinkeditCommand;

typedef struct MACHO_RECORD {
    uint32_t command, size;
    FileRange rebases, binds, weak_binds, lazy_binds, exports;
} DyldInfoCommand;

typedef struct MACHO_RECORD {
    uint32_t command, size;
    uint8_t uuid[16];
} UuidCommand;

typedef struct MACHO_RECORD {
    uint32_t command, size;
    uint64_t entry_offset, stack_size;
} MainCommand;

typedef struct MACHO_RECORD {
    uint32_t command, size;
    uint64_t address, unused[7];
} RoutinesCommand;

typedef struct MACHO_RECORD {
    uint32_t command, size;
    uint64_t version;
} SourceVersionCommand;

// `tool_count` pairs of a tool and its version follow.
typedef struct MACHO_RECORD {
    uint32_t command, size, platform, minimum, sdk, tool_count;
} BuildVersionCommand;

typedef struct MACHO_RECORD {
    uint32_t command, size, minimum, sdk;
} VersionMinCommand;

typedef struct MACHO_RECORD {
    uint32_t offset;
    uint16_t length, kind;
} DataInCode;

typedef struct MACHO_RECORD {
    uint32_t name;
    uint8_t type, section; // sections count from 1
    uint16_t description;
    uint64_t value;
} Nlist;

// In `type`.
enum { N_EXT = 0x01, N_TYPE = 0x0e, N_PEXT = 0x10, N_STAB = 0xe0 };
enum { N_UNDF = 0x0, N_ABS = 0x2, N_INDR = 0xa, N_SECT = 0xe };
enum {
    N_GSYM = 0x20,
    N_FUN = 0x24,
    N_STSYM = 0x26,
    N_AST = 0x32,
    N_SO = 0x64,
    N_OSO = 0x66,
};

// In `description`. Its high byte is an import's library ordinal, or a common symbol's alignment.
enum {
    REFERENCED_DYNAMICALLY = 0x10,
    N_NO_DEAD_STRIP = 0x20,
    N_WEAK_REF = 0x40, // on a weak definition: it may be hidden
    N_WEAK_DEF = 0x80, // on an import: it refers to a weak definition
    N_SYMBOL_RESOLVER = 0x100,
    N_ALT_ENTRY = 0x200,
    N_COLD_FUNC = 0x400,
};
enum { MAX_LIBRARY_ORDINAL = 0xfd, DYNAMIC_LOOKUP_ORDINAL = 0xfe, EXECUTABLE_ORDINAL = 0xff };

typedef struct MACHO_RECORD {
    uint32_t offset;
    uint32_t target : 24; // a symbol's index, or a section's number
    uint32_t is_pc_relative : 1, size_log2 : 2, is_external : 1, type : 4;
} RelocationInfo;

enum {
    X86_64_RELOC_UNSIGNED,
    X86_64_RELOC_SIGNED,
    X86_64_RELOC_BRANCH,
    X86_64_RELOC_GOT_LOAD,
    X86_64_RELOC_GOT,
    X86_64_RELOC_SUBTRACTOR,
    X86_64_RELOC_SIGNED_1,
    X86_64_RELOC_SIGNED_2,
    X86_64_RELOC_SIGNED_4,
    X86_64_RELOC_TLV,
};

enum {
    ARM64_RELOC_UNSIGNED,
    ARM64_RELOC_SUBTRACTOR,
    ARM64_RELOC_BRANCH26,
    ARM64_RELOC_PAGE21,
    ARM64_RELOC_PAGEOFF12,
    ARM64_RELOC_GOT_LOAD_PAGE21,
    ARM64_RELOC_GOT_LOAD_PAGEOFF12,
    ARM64_RELOC_POINTER_TO_GOT,
    ARM64_RELOC_TLVP_LOAD_PAGE21,
    ARM64_RELOC_TLVP_LOAD_PAGEOFF12,
    ARM64_RELOC_ADDEND,
    ARM64_RELOC_AUTHENTICATED_POINTER,
};

// In LC_DYLD_CHAINED_FIXUPS: the forms of pointers and of imports, and the start of a page that has no chain.
enum {
    POINTERS_ARM64E = 1,
    POINTERS_64 = 2,
    POINTERS_64_OFFSET = 6,
    POINTERS_ARM64E_USERLAND = 9,
    POINTERS_ARM64E_USERLAND24 = 12
};
enum { IMPORTS_PLAIN = 1, IMPORTS_WITH_ADDEND = 2, IMPORTS_WIDE = 3 };
#define NO_CHAIN 0xffff

_Static_assert(sizeof(MachHeader) == 32 && sizeof(SegmentCommand) == 72 && sizeof(MachSectionHeader) == 80 &&
                   sizeof(DysymtabCommand) == 80 && sizeof(Nlist) == 16 && sizeof(RelocationInfo) == 8,
               "the format fixes these sizes");
