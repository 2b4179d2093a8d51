#include "pe/synthetic/standard_symbols.h"

#include "pe/input/object.h"
#include "pe/layout/layout.h"
#include "pe/resolve/symbols.h"

typedef enum { AT_START, AT_END, AT_IMAGE_BASE, IS_ZERO, IS_SETTING } Meaning;

typedef struct {
    char name[sizeof "___RUNTIME_PSEUDO_RELOC_LIST_END__"];
    uint8_t meaning;
    uint8_t which; // a PeGroup; for a setting, its place in PeImage
    uint8_t size;  // of a setting
} Standard;

static const Standard overriding[] = {
    {"__CTOR_LIST__", AT_START, PE_GROUP_CTORS_START},
    {"___CTOR_LIST__", AT_START, PE_GROUP_CTORS_START},
    {"__DTOR_LIST__", AT_START, PE_GROUP_DTORS_START},
    {"___DTOR_LIST__", AT_START, PE_GROUP_DTORS_START},
    {PE_PSEUDO_RELOC_LIST, AT_START, PE_GROUP_PSEUDO_RELOCS},
    {"_" PE_PSEUDO_RELOC_LIST, AT_START, PE_GROUP_PSEUDO_RELOCS},
    {"__RUNTIME_PSEUDO_RELOC_LIST_END__", AT_END, PE_GROUP_PSEUDO_RELOCS},
    {"___RUNTIME_PSEUDO_RELOC_LIST_END__", AT_END, PE_GROUP_PSEUDO_RELOCS},
};

#define SETTING(field) IS_SETTING, offsetof(PeImage, field), sizeof(((PeImage *)0)->field)

// Each may have one more underscore before it.
static const Standard provided[] = {
    {"__ImageBase", AT_IMAGE_BASE},
    {"__image_base__", AT_IMAGE_BASE},
    {"etext", AT_END, PE_GROUP_FINI},
    {"__data_start__", AT_START, PE_GROUP_DATA},
    {"__data_end__", AT_END, PE_GROUP_DATA_SORTED},
    {"__bss_start__", AT_START, PE_GROUP_BSS},
    {"__bss_end__", AT_END, PE_GROUP_COMMON},
    {"__IAT_start__", AT_START, PE_GROUP_IMPORT_ADDRESSES},
    {"__IAT_end__", AT_END, PE_GROUP_IMPORT_ADDRESSES},
    {"___crt_xc_start__", AT_START, PE_GROUP_CRT_XC},
    {"___crt_xc_end__", AT_END, PE_GROUP_CRT_XC},
    {"___crt_xd_start__", AT_START, PE_GROUP_CRT_XD},
    {"___crt_xd_end__", AT_END, PE_GROUP_CRT_XD},
    {"___crt_xi_start__", AT_START, PE_GROUP_CRT_XI},
    {"___crt_xi_end__", AT_END, PE_GROUP_CRT_XI},
    {"___crt_xl_start__", AT_START, PE_GROUP_CRT_XL},
    {"___crt_xp_start__", AT_START, PE_GROUP_CRT_XP},
    {"___crt_xp_end__", AT_END, PE_GROUP_CRT_XP},
    {"___crt_xt_start__", AT_START, PE_GROUP_CRT_XT},
    {"___crt_xt_end__", AT_END, PE_GROUP_CRT_XT},
    {"___tls_start__", AT_START, PE_GROUP_TLS_START},
    {"___tls_end__", AT_END, PE_GROUP_TLS_END},
    {"end", AT_END, PE_GROUP_CUSTOM},
    {"__end__", AT_END, PE_GROUP_CUSTOM},
    {"__dll__", SETTING(is_dll)},
    {"__dll_characteristics__", SETTING(dll_flags)},
    {"__subsystem__", SETTING(subsystem)},
    {"__section_alignment__", SETTING(section_alignment)},
    {"__file_alignment__", SETTING(file_alignment)},
    {"__major_os_version__", SETTING(os_major)},
    {"__minor_os_version__", SETTING(os_minor)},
    {"__major_image_version__", SETTING(image_major)},
    {"__minor_image_version__", SETTING(image_minor)},
    {"__major_subsystem_version__", SETTING(subsystem_major)},
    {"__minor_subsystem_version__", SETTING(subsystem_minor)},
    {"__size_of_stack_reserve__", SETTING(stack_reserve)},
    {"__size_of_stack_commit__", SETTING(stack_commit)},
    {"__size_of_heap_reserve__", SETTING(heap_reserve)},
    {"__size_of_heap_commit__", SETTING(heap_commit)},
    {"__loader_flags__", IS_ZERO},
    // A load configuration names these. The first two change if there is a table of handlers.
    {PE_HANDLER_TABLE, IS_ZERO},
    {PE_HANDLER_COUNT, IS_ZERO},
    {"__guard_flags", IS_ZERO},
    {"__guard_fids_table", IS_ZERO},
    {"__guard_fids_count", IS_ZERO},
    {"__guard_iat_table", IS_ZERO},
    {"__guard_iat_count", IS_ZERO},
    {"__guard_longjmp_table", IS_ZERO},
    {"__guard_longjmp_count", IS_ZERO},
    {"__guard_eh_cont_table", IS_ZERO},
    {"__guard_eh_cont_count", IS_ZERO},
    {"__enclave_config", IS_ZERO},
    {"__volatile_metadata", IS_ZERO},
};

static void define(PeLink *link, PeSymbolId id, const Standard *standard, const char *output)
{
    PeSection *marker = NULL;
    uint64_t value = 0;
    if (standard->meaning == IS_SETTING)
        value = load_uint((const char *)&link->image + standard->which, standard->size, HOST_IS_BIG_ENDIAN);
    else if (standard->meaning != IS_ZERO)
        marker = pe_new_marker(link, standard->meaning == AT_IMAGE_BASE ? PE_GROUP_NONE : standard->which,
                               output, standard->meaning == AT_END);
    pe_symbol(link, id)->claim = PE_LINKER_CLAIM;
    pe_define(link, id, marker, value);
}

void pe_declare_standard_symbols(PeLink *link)
{
    for (size_t i = 0; i < COUNT_OF(overriding); i++) {
        PeSymbolId id = pe_declare(link, overriding[i].name);
        pe_symbol(link, id)->claim = PE_LINKER_CLAIM;
    }
}

void pe_define_standard_symbols(PeLink *link)
{
    for (size_t i = 0; i < COUNT_OF(overriding); i++)
        define(link, pe_find(link, overriding[i].name), &overriding[i], NULL);
}

static const Standard *find_provided(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(provided); i++)
        if (same_text(name, provided[i].name) || (name[0] == '_' && same_text(name + 1, provided[i].name)))
            return &provided[i];
    return NULL;
}

static NameMap *list_boundable_sections(PeLink *link)
{
    NameMap *names = NEW(link->arena, NameMap);
    VEC_EACH (file, &link->files) {
        for (uint32_t number = 1; number <= (*file)->section_count; number++) {
            const char *name = pe_section_name(link->arena, *file, number);
            if (is_c_identifier(name))
                *name_map_at(link->arena, names, name, strlen(name)) = names;
        }
    }
    return names;
}

// The section that __start_NAME or __stop_NAME is about, if some file has it; or null.
static const char *bounded_section(PeLink *link, const char *name, bool *is_end)
{
    name += link->has_underscores && starts_with(name, "___");
    *is_end = starts_with(name, "__stop_");
    if (!*is_end && !starts_with(name, "__start_"))
        return NULL;
    name = strchr(name + 2, '_') + 1;
    if (!link->layout->boundable)
        link->layout->boundable = list_boundable_sections(link);
    return name_map_get(link->layout->boundable, name, strlen(name)) ? name : NULL;
}

bool pe_is_standard_symbol(const char *name)
{
    return find_provided(name);
}

bool pe_provide_symbol(PeLink *link, PeSymbolId id)
{
    bool is_end;
    const Standard *standard = find_provided(pe_symbol(link, id)->name);
    const char *section = bounded_section(link, pe_symbol(link, id)->name, &is_end);
    if (standard || section)
        define(link, id, standard ? standard : &(Standard){"", is_end ? AT_END : AT_START, PE_GROUP_CUSTOM},
               section);
    return standard || section;
}
