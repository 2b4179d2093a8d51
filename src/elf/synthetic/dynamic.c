#include "elf/synthetic/dynamic.h"

#include "elf/input/shared.h"
#include "elf/layout/layout.h"
#include "elf/resolve/exports.h"
#include "elf/resolve/symbols.h"
#include "elf/select/scan.h"
#include "elf/synthetic/android_relocs.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/got.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"
#include "elf/synthetic/record_buffer.h"

// Tags that not every <elf.h> has.
enum { TAG_GNU_FLAGS_1 = 0x6ffffdf4, GNU_FLAG_UNIQUE = 1 };
enum { TAG_X86_64_PLT = 0x70000000, TAG_X86_64_PLT_SIZE = 0x70000001, TAG_X86_64_PLT_ENTRY = 0x70000003 };

// The entries are listed twice: before layout to count them, and after it with their values.
typedef struct {
    Link *link;
    RecordBuffer out;
    bool has_layout;
} Lister;

static void put(Lister *lister, uint64_t tag, uint64_t value)
{
    record_put(&lister->out, tag, elf_word_size(lister->link->form));
    record_put(&lister->out, value, elf_word_size(lister->link->form));
}

static void put_string(Lister *lister, uint64_t tag, const char *text)
{
    if (text)
        put(lister, tag, dynamic_string(lister->link, text));
}

static bool put_address(Lister *lister, uint64_t tag, SyntheticKind kind)
{
    bool is_live = synthetic_is_live(lister->link, kind);
    if (is_live)
        put(lister, tag, lister->has_layout ? synthetic_address(lister->link, kind) : 0);
    return is_live;
}

static bool put_table(Lister *lister, uint64_t address_tag, uint64_t size_tag, SyntheticKind kind)
{
    bool is_live = put_address(lister, address_tag, kind);
    if (is_live)
        put(lister, size_tag, link_synthetic(lister->link, kind)->size);
    return is_live;
}

// Joins with colons, leaving out repeats. Null for an empty list.
static const char *join_paths(Link *link, const TextList *paths)
{
    TextBuffer joined = {0};
    NameMap seen = {0};
    VEC_EACH (path, paths) {
        void **known = name_map_at(link->arena, &seen, *path, strlen(*path));
        if (!*known)
            text_format(link->arena, &joined, "%s%s", joined.items ? ":" : "", *path);
        *known = link;
    }
    return joined.items;
}

// A library's DT_AUDIT takes effect only through the DT_DEPAUDIT of what links with it.
static const char *dependency_audits(Link *link)
{
    TextList audits = {0};
    VEC_EACH (name, &link->options->dependency_audits)
        VEC_PUSH(link->arena, &audits, *name);
    VEC_EACH (library, &link->libraries)
        if ((*library)->shared->is_needed && (*library)->shared->audit)
            VEC_PUSH(link->arena, &audits, (*library)->shared->audit);
    return join_paths(link, &audits);
}

static void list_names(Lister *lister)
{
    Link *link = lister->link;
    const Options *options = link->options;
    VEC_EACH (library, &link->libraries)
        if ((*library)->shared->is_needed)
            put_string(lister, DT_NEEDED, (*library)->shared->soname);
    put_string(lister, DT_SONAME, options->soname);
    const char *run_path = options->rpaths.count ? join_paths(link, &options->rpaths) : options->ld_run_path;
    put_string(lister, options->new_dtags ? DT_RUNPATH : DT_RPATH, run_path && *run_path ? run_path : NULL);
    VEC_EACH (name, &options->filters)
        put_string(lister, DT_FILTER, *name);
    VEC_EACH (name, &options->auxiliaries)
        put_string(lister, DT_AUXILIARY, *name);
    put_string(lister, DT_AUDIT, join_paths(link, &options->audits));
    put_string(lister, DT_DEPAUDIT, dependency_audits(link));
}

static void put_function(Lister *lister, uint64_t tag, const char *name)
{
    const Binding *binding = &lister->link->bindings[symbol_find(lister->link, name)];
    if (binding->flags & IS_DEFINED)
        put(lister, tag, binding->address);
}

static void put_array(Lister *lister, uint64_t address_tag, uint64_t size_tag, const char *name)
{
    const Link *link = lister->link;
    const OutputSection *array = NULL;
    for (uint32_t i = 1; lister->has_layout && !array && i < link->outputs.count; i++)
        if (same_text(link->outputs.items[i]->name, name) && link->outputs.items[i]->members.count)
            array = link->outputs.items[i];
    if (lister->has_layout ? array != NULL : layout_will_have_section(link, name)) {
        put(lister, address_tag, array ? array->address : 0);
        put(lister, size_tag, array ? array->size : 0);
    }
}

static void list_relocations(Lister *lister)
{
    const Link *link = lister->link;
    bool is_rela = link->target->has_addends;
    put_address(lister, DT_PLTGOT, SYNTHETIC_GOT_PLT);
    if (put_table(lister, DT_JMPREL, DT_PLTRELSZ, SYNTHETIC_RELOC_PLT))
        put(lister, DT_PLTREL, is_rela ? DT_RELA : DT_REL);
    if (link->options->android_packed_relocs) {
        uint64_t tag = is_rela ? DT_ANDROID_RELA : DT_ANDROID_REL;
        put_table(lister, tag, tag + 1, SYNTHETIC_RELOC_DYN);
    } else if (put_table(lister, is_rela ? DT_RELA : DT_REL, is_rela ? DT_RELASZ : DT_RELSZ,
                         SYNTHETIC_RELOC_DYN)) {
        put(lister, is_rela ? DT_RELAENT : DT_RELENT, elf_reloc_size(link->form, is_rela));
        if (relative_reloc_count(link) && link->options->count_relative_relocs)
            put(lister, is_rela ? DT_RELACOUNT : DT_RELCOUNT, relative_reloc_count(link));
    }
    bool is_android = link->options->android_relr_tags;
    if (put_table(lister, is_android ? DT_ANDROID_RELR : DT_RELR,
                  is_android ? DT_ANDROID_RELR + 1 : DT_RELRSZ, SYNTHETIC_RELR))
        put(lister, is_android ? DT_ANDROID_RELRENT : DT_RELRENT, elf_word_size(link->form));
    if (plt_is_marked(link)) {
        put_table(lister, TAG_X86_64_PLT, TAG_X86_64_PLT_SIZE,
                  link->slots->has_landing_pads ? SYNTHETIC_PLT_SEC : SYNTHETIC_PLT);
        put(lister, TAG_X86_64_PLT_ENTRY, link->target->plt->entry_size);
    }
}

static void list_flags(Lister *lister)
{
    const Link *link = lister->link;
    const Options *options = link->options;
    bool is_shared = options->kind == OUTPUT_SHARED;
    uint32_t flags =
        options->dynamic_flags | (options->bind_now ? DF_BIND_NOW : 0) |
        (link->scanner->has_text_relocations ? DF_TEXTREL : 0) |
        (is_shared && options->symbolic == SYMBOLIC_ALL && !link->exports->dynamic_list ? DF_SYMBOLIC : 0) |
        (is_shared && link->slots->uses_static_tls ? DF_STATIC_TLS : 0);
    uint32_t flags_1 = options->dynamic_flags_1 | (options->bind_now ? DF_1_NOW : 0) |
                       (options->kind == OUTPUT_PIE ? DF_1_PIE : 0);
    if (!is_shared && !options->read_only_dynamic)
        put(lister, DT_DEBUG, 0);
    if (flags & DF_TEXTREL)
        put(lister, DT_TEXTREL, 0);
    if (flags)
        put(lister, DT_FLAGS, flags);
    if (flags_1)
        put(lister, DT_FLAGS_1, flags_1);
    if (is_shared && options->load_once)
        put(lister, TAG_GNU_FLAGS_1, GNU_FLAG_UNIQUE);
}

static void put_target_tag(void *lister, uint64_t tag, uint64_t value)
{
    put(lister, tag, value);
}

static void list_entries(Lister *lister)
{
    Link *link = lister->link;
    const Options *options = link->options;
    const DynamicSymbols *symbols = link->tables->dynamic_symbols;
    list_names(lister);
    put_function(lister, DT_INIT, options->init ? options->init : "_init");
    put_function(lister, DT_FINI, options->fini ? options->fini : "_fini");
    if (options->kind != OUTPUT_SHARED)
        put_array(lister, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, ".preinit_array");
    put_array(lister, DT_INIT_ARRAY, DT_INIT_ARRAYSZ, ".init_array");
    put_array(lister, DT_FINI_ARRAY, DT_FINI_ARRAYSZ, ".fini_array");
    put_address(lister, DT_HASH, SYNTHETIC_SYSV_HASH);
    put_address(lister, DT_GNU_HASH, SYNTHETIC_GNU_HASH);
    put_table(lister, DT_STRTAB, DT_STRSZ, SYNTHETIC_DYNSTR);
    if (put_address(lister, DT_SYMTAB, SYNTHETIC_DYNSYM))
        put(lister, DT_SYMENT, elf_symbol_size(link->form));
    list_relocations(lister);
    if (link->target->list_dynamic_tags)
        link->target->list_dynamic_tags(link, put_target_tag, lister);
    list_flags(lister);
    if (put_address(lister, DT_VERDEF, SYNTHETIC_VERDEF))
        put(lister, DT_VERDEFNUM, symbols->defined_versions);
    // An output that is to be patched has these two even while they are empty.
    if (link_synthetic(link, SYNTHETIC_VERNEED)->size && put_address(lister, DT_VERNEED, SYNTHETIC_VERNEED))
        put(lister, DT_VERNEEDNUM, symbols->needing_libraries);
    if (link_synthetic(link, SYNTHETIC_VERSYM)->size)
        put_address(lister, DT_VERSYM, SYNTHETIC_VERSYM);
    for (uint32_t i = 0; i <= options->spare_dynamic_tags; i++)
        put(lister, DT_NULL, 0);
}

static void use_interpreter(Link *link)
{
    const Options *options = link->options;
    bool is_static = options->is_static && !link->libraries.count;
    if (options->kind == OUTPUT_SHARED || options->no_dynamic_linker || is_static)
        return;
    const char *path = options->dynamic_linker ? options->dynamic_linker : link->target->dynamic_linker;
    synthetic_use(link, SYNTHETIC_INTERP, strlen(path) + 1, path);
}

void size_dynamic_section(Link *link)
{
    use_interpreter(link);
    Lister lister = {link, {link}};
    list_names(&lister);
    size_dynamic_symbols(link);
    lister.out.bytes.count = 0;
    list_entries(&lister);
    synthetic_use(link, SYNTHETIC_DYNAMIC, lister.out.bytes.count, NULL);
}

bool fill_dynamic_section(Link *link)
{
    InputSection *section = link_synthetic(link, SYNTHETIC_DYNAMIC);
    if (!section_is_live(section))
        return true;
    Lister lister = {link, {link}, true};
    list_entries(&lister);
    // Layout drops an array whose inputs are all empty, which leaves spare DT_NULLs.
    while (lister.out.bytes.count < section->size)
        put(&lister, DT_NULL, 0);
    section->data = (const uint8_t *)lister.out.bytes.items;
    return lister.out.bytes.count == section->size ||
           diag_error(link->worker, 0, "internal error: .dynamic grew after layout");
}
