// The smaller tables that the linker makes. Each gets its size before layout, and its contents after.
#pragma once

#include "pe/select/scan.h"

// C names that the runtime may define.
#define PE_LOAD_CONFIG "_load_config_used"
#define PE_TLS_DIRECTORY "_tls_used"
#define PE_RUNTIME_RELOCATOR "_pei386_runtime_relocator"

#define PE_BUILD_ID_SIZE 16
// In its section: after the debug directory and the "RSDS" that starts a CodeView record.
#define PE_BUILD_ID_OFFSET (sizeof(PeDebugDirectory) + 4)

typedef struct PeTables {
    PeReferences auto_imports;
    IndexList handlers; // symbols
    struct ResourceTree *resource_tree;
    // Null where there is none.
    PeSection *pseudo_relocs, *handler_table, *resources, *build_id, *delay_descriptors;
    PeDirectory tls, load_config;
} PeTables;

// After resolving: keeps what only the headers and the linker's own code refer to.
void pe_keep_runtime_symbols(PeLink *link);

bool pe_make_tables(PeLink *link);
void pe_fill_tables(PeLink *link);

// SafeSEH, which is i386's list of the functions that may handle exceptions.
void pe_make_handler_table(PeLink *link);
void pe_fill_handler_table(PeLink *link);

// The addresses that the loader adjusts if it moves the image. Needs those of the sections that are loaded.
Bytes pe_list_base_relocs(PeLink *link);
