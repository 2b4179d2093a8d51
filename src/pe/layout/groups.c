#include "pe/layout/groups.h"

#define CODE (COFF_SECTION_CODE | COFF_SECTION_EXECUTE | COFF_SECTION_READ)
#define CONSTANTS (COFF_SECTION_DATA | COFF_SECTION_READ)
#define VARIABLES (CONSTANTS | COFF_SECTION_WRITE)
#define ZEROS (COFF_SECTION_ZEROS | COFF_SECTION_READ | COFF_SECTION_WRITE)
#define UNLOADED (CONSTANTS | COFF_SECTION_DISCARDABLE)

const PeGroupInfo *pe_group_info(PeGroup group)
{
    static const PeGroupInfo groups[PE_GROUP_COUNT] = {
        [PE_GROUP_INIT] = {".text", .flags = CODE},
        [PE_GROUP_TEXT] = {".text", PE_ORDER_INPUT, true, true, CODE},
        [PE_GROUP_TEXT_SORTED] = {".text", PE_ORDER_NAME, true, true, CODE},
        [PE_GROUP_TEXT_APART] = {".text", PE_ORDER_INPUT, true, true, CODE},
        [PE_GROUP_FINI] = {".text", .flags = CODE},
        [PE_GROUP_DATA] = {".data", PE_ORDER_INPUT, true, true, VARIABLES},
        [PE_GROUP_DATA_SORTED] = {".data", PE_ORDER_NAME, true, true, VARIABLES},
        [PE_GROUP_RDATA] = {".rdata", PE_ORDER_INPUT, true, true, CONSTANTS},
        [PE_GROUP_RDATA_SORTED] = {".rdata", PE_ORDER_NAME, true, true, CONSTANTS},
        [PE_GROUP_EXCEPTION_TABLES] = {".rdata", PE_ORDER_INPUT, true, .flags = CONSTANTS},
        [PE_GROUP_CTORS_START] = {".rdata", .flags = CONSTANTS},
        [PE_GROUP_CTORS] = {".rdata", PE_ORDER_NAME, .flags = CONSTANTS},
        [PE_GROUP_CTORS_END] = {".rdata", .flags = CONSTANTS},
        [PE_GROUP_DTORS_START] = {".rdata", .flags = CONSTANTS},
        [PE_GROUP_DTORS] = {".rdata", PE_ORDER_NAME, .flags = CONSTANTS},
        [PE_GROUP_DTORS_END] = {".rdata", .flags = CONSTANTS},
        [PE_GROUP_PSEUDO_RELOCS] = {".rdata", .flags = CONSTANTS},
        [PE_GROUP_BUILD_ID] = {".buildid", .flags = CONSTANTS},
        [PE_GROUP_EH_FRAME] = {".eh_frame", .flags = CONSTANTS},
        [PE_GROUP_PDATA] = {".pdata", .flags = CONSTANTS},
        [PE_GROUP_XDATA] = {".xdata", PE_ORDER_INPUT, true, .flags = CONSTANTS},
        [PE_GROUP_BSS] = {".bss", PE_ORDER_INPUT, true, true, ZEROS},
        [PE_GROUP_BSS_SORTED] = {".bss", PE_ORDER_NAME, true, true, ZEROS},
        [PE_GROUP_COMMON] = {".bss", PE_ORDER_INPUT, true, .flags = ZEROS},
        [PE_GROUP_EXPORTS] = {".edata", PE_ORDER_NAME, .flags = CONSTANTS},
        [PE_GROUP_IMPORT_DESCRIPTORS] = {".idata", PE_ORDER_NAME_AND_FILE, .flags = VARIABLES},
        [PE_GROUP_IMPORT_DESCRIPTORS_END] = {".idata", .flags = VARIABLES},
        [PE_GROUP_IMPORT_LOOKUPS] = {".idata", PE_ORDER_NAME_AND_FILE, .flags = VARIABLES},
        [PE_GROUP_IMPORT_ADDRESSES] = {".idata", PE_ORDER_NAME_AND_FILE, .flags = VARIABLES},
        [PE_GROUP_IMPORT_NAMES] = {".idata", PE_ORDER_NAME_AND_FILE, .flags = VARIABLES},
        [PE_GROUP_DELAY_IMPORTS] = {".didat", PE_ORDER_NAME_AND_FILE, .flags = VARIABLES},
        [PE_GROUP_CRT_BEFORE] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_CRT_XC] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_CRT_XD] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_CRT_XI] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_CRT_XL] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_CRT_XP] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_CRT_XT] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_CRT_AFTER] = {".CRT", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_TLS_START] = {".tls", .flags = VARIABLES},
        [PE_GROUP_TLS] = {".tls", PE_ORDER_NAME, .flags = VARIABLES},
        [PE_GROUP_TLS_END] = {".tls", .flags = VARIABLES},
        [PE_GROUP_CUSTOM] = {"", PE_ORDER_NAME, false, true, COFF_SECTION_READ},
        [PE_GROUP_RESOURCES] = {".rsrc", .flags = CONSTANTS},
        [PE_GROUP_BASE_RELOCS] = {".reloc", .flags = UNLOADED},
        [PE_GROUP_DEBUG] = {"", .flags = UNLOADED},
    };
    return &groups[group];
}

// What follows the stem, if the name is the stem alone or goes on with one of the separators; or null.
ALWAYS_INLINE const char *after_stem(const char *name, const char *stem, const char *separators)
{
    size_t length = strlen(stem);
    return strncmp(name, stem, length) == 0 && strchr(separators, name[length]) ? name + length : NULL;
}

// A suffix that only repeats the symbol's name says nothing about order, and sorting by it would be slow.
static PeGroup by_suffix(PeGroup plain, const char *suffix, const char *leader)
{
    return !suffix[0] || (leader && same_text(suffix + 1, leader)) ? plain : plain + 1;
}

static PeGroup crt_group(const char *suffix)
{
    static const char letters[] = "CDILPT";
    if (strcmp(suffix, "$XC") < 0)
        return PE_GROUP_CRT_BEFORE;
    const char *letter = starts_with(suffix, "$X") ? strchr(letters, suffix[2]) : NULL;
    return letter ? PE_GROUP_CRT_XC + (PeGroup)(letter - letters) : PE_GROUP_CRT_AFTER;
}

static PeGroup import_group(const char *suffix)
{
    return strcmp(suffix, "$4") < 0   ? PE_GROUP_IMPORT_DESCRIPTORS
           : strcmp(suffix, "$5") < 0 ? PE_GROUP_IMPORT_LOOKUPS
           : strcmp(suffix, "$6") < 0 ? PE_GROUP_IMPORT_ADDRESSES
                                      : PE_GROUP_IMPORT_NAMES;
}

static PeGroup rare_group(const char *name, uint32_t flags)
{
    static const struct {
        char stem[sizeof ".rdata_runtime_pseudo_reloc"], separators[3];
        uint8_t group;
    } rules[] = {
        {".eh_frame", "$.", PE_GROUP_EH_FRAME},
        {".gcc_except_table", "$.", PE_GROUP_EXCEPTION_TABLES},
        {".ctors", "$.", PE_GROUP_CTORS},
        {".dtors", "$.", PE_GROUP_DTORS},
        {".didat", "$", PE_GROUP_DELAY_IMPORTS},
        {".tls$AAA", "", PE_GROUP_TLS_START},
        {".tls$ZZZ", "", PE_GROUP_TLS_END},
        {".tls", "$", PE_GROUP_TLS},
        {".init", "", PE_GROUP_INIT},
        {".fini", "", PE_GROUP_FINI},
        {".edata", "$", PE_GROUP_EXPORTS},
        {".rdata_runtime_pseudo_reloc", "", PE_GROUP_PSEUDO_RELOCS},
        {".stab", "", PE_GROUP_DEBUG},
        {".stabstr", "", PE_GROUP_DEBUG},
        {".rsrc", "$", PE_GROUP_RESOURCE_INPUTS},
        {".sxdata", "", PE_GROUP_HANDLER_LISTS},
        {".llvm_addrsig", "", PE_GROUP_SIGNIFICANT_ADDRESSES},
        {".drectve", "", PE_GROUP_NONE},
        {".reloc", "", PE_GROUP_NONE},
        {".note.GNU-stack", "", PE_GROUP_NONE},
        {".gnu.lto", "_", PE_GROUP_NONE},
        {".gnu.debuglto", "_", PE_GROUP_NONE},
        // CodeView, and the lists for Control Flow Guard.
        {".debug", "$", PE_GROUP_NONE},
        {".gfids", "$", PE_GROUP_NONE},
        {".giats", "$", PE_GROUP_NONE},
        {".gljmp", "$", PE_GROUP_NONE},
        {".gehcont", "$", PE_GROUP_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (after_stem(name, rules[i].stem, rules[i].separators))
            return rules[i].group;
    return flags & (COFF_SECTION_REMOVE | COFF_SECTION_INFO) ? PE_GROUP_NONE : PE_GROUP_CUSTOM;
}

PeGroup pe_group_for(const char *name, uint32_t flags, const char *leader)
{
    const char *suffix;
    switch (name[0] == '.' ? name[1] : 0) {
    case 't':
        if ((suffix = after_stem(name, ".text", "$.")))
            return suffix[0] == '.' ? PE_GROUP_TEXT_APART : by_suffix(PE_GROUP_TEXT, suffix, leader);
        break;
    case 'p':
        if (after_stem(name, ".pdata", "$."))
            return PE_GROUP_PDATA;
        break;
    case 'x':
        if (after_stem(name, ".xdata", "$."))
            return PE_GROUP_XDATA;
        break;
    case 'r':
        if ((suffix = after_stem(name, ".rdata", "$")))
            return by_suffix(PE_GROUP_RDATA, suffix, leader);
        break;
    case 'd':
        if ((suffix = after_stem(name, ".data", "$")))
            return by_suffix(PE_GROUP_DATA, suffix, leader);
        if (starts_with(name, ".debug_"))
            return PE_GROUP_DEBUG;
        break;
    case 'z':
        if (starts_with(name, ".zdebug_"))
            return PE_GROUP_DEBUG;
        break;
    case 'b':
        if ((suffix = after_stem(name, ".bss", "$")))
            return by_suffix(PE_GROUP_BSS, suffix, leader);
        break;
    case 'i':
        if ((suffix = after_stem(name, ".idata", "$")))
            return import_group(suffix);
        break;
    case 'C':
        if ((suffix = after_stem(name, ".CRT", "$")))
            return crt_group(suffix);
        break;
    default:
        break;
    }
    return rare_group(name, flags);
}
