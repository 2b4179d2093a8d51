#include "pe/exports/automatic.h"

#include "base/file.h"

// Each image has a copy of the runtime of its own. Exported, it would clash with that of the DLL's users.
static const char runtime_symbols[] =
    "DllMain,DllMain@12,DllMainCRTStartup,DllMainCRTStartup@12,DllEntryPoint,DllEntryPoint@0,"
    "_pei386_runtime_relocator,do_pseudo_reloc,impure_ptr,_impure_ptr,_fmode,environ,__dso_handle,"
    "_NULL_IMPORT_DESCRIPTOR,__NULL_IMPORT_DESCRIPTOR";
static const char *const runtime_libraries[] = {
    "libgcc",      "libgcc_s",   "libgcov",    "libstdc++", "libsupc++",    "libobjc",
    "libg2c",      "libmingw32", "libmingwex", "libmsvcrt", "libmsvcrt-os", "libucrt",
    "libucrtbase", "libc++",     "libc++abi",  "libunwind", "libclang_rt"};
static const char *const runtime_objects[] = {"crt0.o",  "crt1.o",    "crt1u.o",    "crt2.o",
                                              "crt2u.o", "dllcrt1.o", "dllcrt2.o",  "gcrt0.o",
                                              "gcrt1.o", "gcrt2.o",   "crtbegin.o", "crtend.o"};
// The workings of import libraries, and compilers' helpers such as .refptr.NAME and profile counters.
static const char *const internal_prefixes[] = {
    ".",       "__imp_",     "__nm_",    "_head_",   "__IMPORT_DESCRIPTOR_",
    "__rtti_", "__builtin_", "__profc_", "__profd_", "__profvp_"};
static const char *const internal_suffixes[] = {"_iname", "_NULL_THUNK_DATA"};

static void add_names(Arena *arena, NameMap *set, const char *names)
{
    while (*names) {
        size_t size = strcspn(names, ",:");
        *name_map_at(arena, set, names, size) = set;
        names += size + (names[size] != 0);
    }
}

static bool set_has(const NameMap *set, const char *name)
{
    return name_map_get(set, name, strlen(name));
}

void export_filter_init(Arena *arena, ExportFilter *filter, bool has_underscores)
{
    *filter = (ExportFilter){.has_underscores = has_underscores};
    add_names(arena, &filter->symbols, runtime_symbols);
}

void export_filter_exclude_symbols(Arena *arena, ExportFilter *filter, const char *c_names)
{
    add_names(arena, &filter->symbols, c_names);
}

void export_filter_exclude_libraries(Arena *arena, ExportFilter *filter, const char *libraries)
{
    add_names(arena, &filter->libraries, libraries);
}

// A version may follow the name, as in libgcc_s-1.a.
static bool is_library_named(const char *file, const char *library)
{
    if (!starts_with(file, library))
        return false;
    const char *rest = file + strlen(library);
    return rest[strspn(rest, "-0123456789")] == '.';
}

bool export_filter_allows_file(const ExportFilter *filter, const char *archive, const char *object)
{
    for (size_t i = 0; i < COUNT_OF(runtime_objects); i++)
        if (same_text(path_base_name(object), runtime_objects[i]))
            return false;
    if (!archive)
        return true;
    const char *name = path_base_name(archive), *suffix = strrchr(name, '.');
    for (size_t i = 0; i < COUNT_OF(runtime_libraries); i++)
        if (is_library_named(name, runtime_libraries[i]))
            return false;
    return !set_has(&filter->libraries, "ALL") && !set_has(&filter->libraries, name) &&
           !(suffix && name_map_get(&filter->libraries, name, (size_t)(suffix - name)));
}

bool export_filter_allows_symbol(const ExportFilter *filter, const char *symbol)
{
    const char *name = c_name_of_symbol(filter->has_underscores, symbol);
    size_t size = strlen(name);
    for (size_t i = 0; i < COUNT_OF(internal_prefixes); i++)
        if (starts_with(name, internal_prefixes[i]))
            return false;
    for (size_t i = 0; i < COUNT_OF(internal_suffixes); i++)
        if (ends_with(name, internal_suffixes[i]))
            return false;
    // __imp_ goes before i386's underscore, and not after it.
    return size && !starts_with(symbol, "__imp_") && !name_map_get(&filter->symbols, name, size);
}

PeExport automatic_export(const ExportFilter *filter, const char *symbol, bool is_data)
{
    return (PeExport){
        .name = c_name_of_symbol(filter->has_underscores, symbol), .symbol = symbol, .is_data = is_data};
}
