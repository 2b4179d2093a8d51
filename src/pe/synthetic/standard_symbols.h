// The symbols that MinGW's runtime expects of the linker, such as __ImageBase and __CTOR_LIST__. Worker 0.
#pragma once

#include "pe/link.h"

#define PE_HANDLER_TABLE "___safe_se_handler_table"
#define PE_HANDLER_COUNT "___safe_se_handler_count"
#define PE_PSEUDO_RELOC_LIST "__RUNTIME_PSEUDO_RELOC_LIST__"

// Claims those that replace any file's definition. libgcc has a __CTOR_LIST__ for linkers that make none.
void pe_declare_standard_symbols(PeLink *link);
// Gives them their meanings.
void pe_define_standard_symbols(PeLink *link);

// Those that are defined only for want of any other definition.
bool pe_is_standard_symbol(const char *name);
// Defines one of those, or the start or the end of a section. False for any other name.
bool pe_provide_symbol(PeLink *link, PeSymbolId id);
