// Symbols that no object defines: their entries, the versions that they need, and copies of their data.
// A library is opened only for a symbol that is new to the output.
#include "elf/relink/relink.h"

#include "elf/input/shared.h"
#include "elf/relink/symbol_facts.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/target.h"

// The library's own entry for an import. Null after giving up.
static const ElfSymbol *library_entry(Relink *relink, const StoredSymbol *symbol, const InputFile **library)
{
    *library = open_library(relink, symbol->library);
    if (*library && symbol->library_index < (*library)->symbol_count)
        return &(*library)->symbols[symbol->library_index];
    give_up(relink, "the state is damaged");
    return NULL;
}

const char *subject_name(Relink *relink, const Subject *subject)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    const Symbol *named = link_symbol(relink->link, subject->id);
    const InputFile *library;
    if (subject->id)
        return arena_text(relink->arena, named->name, named->length);
    return symbol->library && library_entry(relink, symbol, &library)
               ? file_symbol_name(library, symbol->library_index)
               : NULL;
}

ElfSymbol describe_unowned(Relink *relink, const Subject *subject)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    unsigned binding = symbol->facts & FACT_STRONG_REFERENCE ? STB_GLOBAL : STB_WEAK;
    ElfSymbol entry = {
        .info = elf_symbol_info(binding, symbol->type == STT_GNU_IFUNC ? STT_FUNC : symbol->type & 0xfU),
        .value = subject->binding->address};
    if (subject->slots.needs & NEEDS_COPY) {
        entry.info = (uint8_t)subject->slots.copy_info;
        entry.section = (uint16_t)subject->slots.copy_output;
        entry.size = subject->slots.copy_size;
    }
    return entry;
}

// ---- Versions ----

const char *import_version(Relink *relink, const Subject *subject)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    const InputFile *library;
    if (!(subject->binding->flags & IS_IMPORTED) || !library_entry(relink, symbol, &library))
        return NULL;
    if (!(stored_file(&relink->state, symbol->library)->marks & FILE_IS_NAMED))
        return NULL;
    return shared_version_name(relink->link, library, symbol->library_index);
}

typedef struct {
    uint64_t need, last_need, last_version; // file offsets; `need` is that of the wanted library, or 0
    uint32_t need_count;
    uint16_t found, highest;
} NeedSearch;

static bool has_string(Relink *relink, uint64_t offset, const char *text)
{
    const Space *strings = synthetic_space(relink, SYNTHETIC_DYNSTR);
    size_t size = strlen(text) + 1;
    const uint8_t *found = range_fits(offset, size, space_end(strings))
                               ? patch_view(&relink->output, strings->stored.file_offset + offset, size)
                               : NULL;
    return found && memcmp(found, text, size) == 0;
}

static NeedSearch search_needs(Relink *relink, const Space *table, const char *soname, const char *version)
{
    NeedSearch search = {.highest = (uint16_t)max_u64(relink->state.header.defined_versions, VER_NDX_GLOBAL)};
    Elf64_Verneed need = {.vn_next = 1};
    for (uint64_t at = table->stored.file_offset; need.vn_next; at += need.vn_next, search.need_count++) {
        patch_read(&relink->output, search.last_need = at, &need, sizeof need);
        bool is_wanted = has_string(relink, need.vn_file, soname);
        Elf64_Vernaux entry = {.vna_next = need.vn_aux};
        for (uint64_t place = at; entry.vna_next;) {
            patch_read(&relink->output, place += entry.vna_next, &entry, sizeof entry);
            search.highest = (uint16_t)max_u64(search.highest, entry.vna_other);
            search.last_version = is_wanted ? place : search.last_version;
            search.found =
                is_wanted && has_string(relink, entry.vna_name, version) ? entry.vna_other : search.found;
        }
        search.need = is_wanted ? at : search.need;
    }
    return search;
}

// Records are linked by forward distances, so new ones go at the end of the section.
static uint64_t append_record(Relink *relink, Space *table, const void *record, uint64_t previous,
                              size_t link_field)
{
    uint64_t at = table->stored.file_offset + space_take(relink, table, sizeof(Elf64_Verneed), 1).offset;
    patch_write(&relink->output, at, record, sizeof(Elf64_Verneed));
    patch_store(&relink->output, previous + link_field, at - previous, 4);
    return at;
}

uint16_t need_version(Relink *relink, const Subject *subject)
{
    const char *version = import_version(relink, subject);
    if (!version)
        return VER_NDX_GLOBAL;
    const char *soname = open_library(relink, symbol_of(relink, subject)->library)->shared->soname;
    Space *table = synthetic_space(relink, SYNTHETIC_VERNEED),
          *strings = synthetic_space(relink, SYNTHETIC_DYNSTR);
    if (relink->reason)
        return VER_NDX_GLOBAL;
    NeedSearch search = search_needs(relink, table, soname, version);
    if (search.found)
        return search.found;
    if (!search.need) {
        Elf64_Verneed need = {.vn_version = VER_NEED_CURRENT, .vn_file = add_string(relink, strings, soname)};
        search.need = append_record(relink, table, &need, search.last_need, offsetof(Elf64_Verneed, vn_next));
        set_dynamic_tag(relink, DT_VERNEEDNUM, search.need_count + 1);
        set_section_info(relink, table->index, search.need_count + 1);
    }
    Elf64_Vernaux entry = {.vna_hash = sysv_hash((Bytes){(const uint8_t *)version, strlen(version)}),
                           .vna_other = search.highest + 1,
                           .vna_name = add_string(relink, strings, version)};
    if (search.last_version)
        append_record(relink, table, &entry, search.last_version, offsetof(Elf64_Vernaux, vna_next));
    else
        append_record(relink, table, &entry, search.need, offsetof(Elf64_Verneed, vn_aux));
    uint64_t count = search.need + offsetof(Elf64_Verneed, vn_cnt);
    patch_store(&relink->output, count, patch_load(&relink->output, count, 2) + 1, 2);
    if (entry.vna_other >= VERSION_HIDDEN - 1)
        give_up(relink, "there are too many symbol versions");
    return entry.vna_other;
}

// ---- Copies ----

static void add_alias(Relink *relink, NewCopy *copy, const InputFile *library, uint32_t index)
{
    const ElfSymbol *entry = &library->symbols[index];
    const char *name = file_symbol_name(library, index);
    uint32_t number = state_intern(&relink->state, hash_name(name, strlen(name)));
    const StoredSymbol *symbol = stored_symbol(&relink->state, number);
    if (symbol->library != library->id || symbol->library_index != index || symbol->owner ||
        (symbol->marks & MARK_IS_LINKERS) || (symbol->facts & (FACT_HIDDEN | FACT_PROTECTED)))
        return;
    Subject *alias = subject_for(relink, number);
    if (!alias->binding) {
        bind_subject(relink, alias);
        alias->binding->flags |= symbol->reach_count ? WAS_REACHED : 0;
        recall_needs(relink, alias);
    }
    alias->binding->flags |= IS_IMPORTED | IS_PREEMPTIBLE | IS_COPIED | NEEDS_COPY | WAS_REACHED;
    alias->flags = alias->binding->flags & STORED_FLAGS;
    alias->slots.copy_size = entry->size;
    alias->slots.copy_info = entry->info;
    alias->has_new_copy = true;
    VEC_PUSH(relink->arena, &copy->names, alias);
    if (!copy->largest || entry->size > copy->largest->slots.copy_size)
        copy->largest = alias;
}

// Every name that the library has for the data moves with it.
static void plan_copy(Relink *relink, const InputFile *library, const ElfSymbol *entry)
{
    NewCopy copy = {.alignment = copy_alignment(library, entry),
                    .is_read_only =
                        relink->link->options->relro && shared_address_is_read_only(library, entry->value)};
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        const ElfSymbol *other = &library->symbols[i];
        if (other->value == entry->value && other->section == entry->section &&
            elf_symbol_type(other) != STT_TLS && elf_symbol_type(other) != STT_FUNC)
            add_alias(relink, &copy, library, i);
    }
    if (!copy.largest || copy.alignment > relink->link->target->common_page_size)
        give_up(relink, "a library's variable cannot be copied");
    else
        VEC_PUSH(relink->arena, &relink->copies, copy);
}

void plan_new_copies(Relink *relink)
{
    for (uint32_t i = 0; i < relink->subjects.count; i++) {
        const Subject *subject = relink->subjects.items[i];
        uint32_t flags = subject->binding->flags,
                 added = flags & ~(subject->retires_slots ? 0 : subject->slots.needs);
        if (!(flags & IS_IMPORTED) || !(added & (NEEDS_COPY | NEEDS_CANONICAL_PLT)) || subject->has_new_copy)
            continue;
        const InputFile *library;
        const ElfSymbol *entry = library_entry(relink, symbol_of(relink, subject), &library);
        if (entry && elf_symbol_visibility(entry) == STV_PROTECTED)
            give_up(relink, "%s is protected", subject_name(relink, subject));
        else if (entry && (added & NEEDS_COPY))
            plan_copy(relink, library, entry);
    }
}

void place_new_copies(Relink *relink)
{
    VEC_EACH (copy, &relink->copies) {
        Space *space = space_named(relink, copy->is_read_only ? ".data.rel.ro" : ".bss");
        uint64_t size = max_u64(copy->largest->slots.copy_size, 1);
        Range taken = space_take(relink, space, size, copy->alignment);
        VEC_EACH (name, &copy->names) {
            (*name)->slots.copy_address = space->stored.address + taken.offset + taken.size - size;
            (*name)->slots.copy_output = space->index;
        }
    }
}

void write_new_copies(Relink *relink)
{
    VEC_EACH (copy, &relink->copies) {
        Space *relocs = synthetic_space(relink, SYNTHETIC_RELOC_DYN);
        ElfReloc reloc = {.offset = copy->largest->slots.copy_address,
                          .type = relink->link->target->dynamic.copy,
                          .symbol = dynamic_index(relink, copy->largest)};
        patch_write(&relink->output,
                    relocs->stored.file_offset + space_take(relink, relocs, sizeof reloc, 1).offset, &reloc,
                    sizeof reloc);
    }
}
