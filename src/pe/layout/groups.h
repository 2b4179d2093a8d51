// Where a section goes. A group is a run of an output section, and they lie in the order of this list.
#pragma once

#include "pe/link.h"

typedef enum {
    PE_GROUP_INIT,
    PE_GROUP_TEXT,
    PE_GROUP_TEXT_SORTED,
    PE_GROUP_TEXT_APART, // .text.startup, .text.unlikely and so on
    PE_GROUP_FINI,
    PE_GROUP_DATA,
    PE_GROUP_DATA_SORTED,
    PE_GROUP_RDATA,
    PE_GROUP_RDATA_SORTED,
    PE_GROUP_EXCEPTION_TABLES,
    PE_GROUP_CTORS_START,
    PE_GROUP_CTORS,
    PE_GROUP_CTORS_END,
    PE_GROUP_DTORS_START,
    PE_GROUP_DTORS,
    PE_GROUP_DTORS_END,
    PE_GROUP_PSEUDO_RELOCS,
    PE_GROUP_BUILD_ID,
    PE_GROUP_EH_FRAME,
    PE_GROUP_PDATA,
    PE_GROUP_XDATA,
    PE_GROUP_BSS,
    PE_GROUP_BSS_SORTED,
    PE_GROUP_COMMON,
    PE_GROUP_EXPORTS,
    PE_GROUP_IMPORT_DESCRIPTORS,
    PE_GROUP_IMPORT_DESCRIPTORS_END,
    PE_GROUP_IMPORT_LOOKUPS,
    PE_GROUP_IMPORT_ADDRESSES,
    PE_GROUP_IMPORT_NAMES,
    PE_GROUP_DELAY_IMPORTS,
    PE_GROUP_CRT_BEFORE,
    PE_GROUP_CRT_XC,
    PE_GROUP_CRT_XD,
    PE_GROUP_CRT_XI,
    PE_GROUP_CRT_XL,
    PE_GROUP_CRT_XP,
    PE_GROUP_CRT_XT,
    PE_GROUP_CRT_AFTER,
    PE_GROUP_TLS_START,
    PE_GROUP_TLS,
    PE_GROUP_TLS_END,
    PE_GROUP_CUSTOM, // an output section for each name
    PE_GROUP_RESOURCES,
    PE_GROUP_BASE_RELOCS,
    PE_GROUP_DEBUG, // likewise
    PE_GROUP_COUNT,

    // Sections that are read, but not copied.
    PE_GROUP_RESOURCE_INPUTS,
    PE_GROUP_HANDLER_LISTS,
    PE_GROUP_SIGNIFICANT_ADDRESSES,
    PE_GROUP_NONE,
} PeGroup;

typedef enum { PE_ORDER_INPUT, PE_ORDER_NAME, PE_ORDER_NAME_AND_FILE } PeOrder;

typedef struct {
    char output[sizeof ".eh_frame"];
    uint8_t order;
    bool is_collectable; // --gc-sections drops what nothing refers to
    bool lends_access;   // its members' right to be written, run or shared passes to the output
    uint32_t flags;
} PeGroupInfo;

const PeGroupInfo *pe_group_info(PeGroup group);
// `leader` is the C name of the symbol that leads a COMDAT section, or null.
PeGroup pe_group_for(const char *name, uint32_t flags, const char *leader);

static inline bool pe_is_import_group(PeGroup group)
{
    return group >= PE_GROUP_IMPORT_DESCRIPTORS && group <= PE_GROUP_DELAY_IMPORTS;
}
