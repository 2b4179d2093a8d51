// Symbols that no object defines: their entries, and copies of their data.
// A library is opened only for a symbol that is new to the output.
#include "elf/relink/relink.h"

#include "elf/input/shared.h"
#include "elf/relink/symbol_facts.h"
#include "elf/synthetic/internal.h"
#include "elf/target.h"

// The library's own entry for an import. Null after giving up.
static const ElfSymbol *library_entry(Relink *relink, const StoredSymbol *symbol, const InputFile **library)
{
    *library = open_library(relink, symbol->library);
    if (*library && symbol->library_index < (*library)->symbol_count)
        return &(*library)->symbols[symbol->library_index];
    give_up(relink, STATE_IS_DAMAGED);
    return NULL;
}

uint32_t find_import(Relink *relink, const InputFile *library, uint32_t index)
{
    const char *name = file_symbol_name(library, index);
    uint32_t number = state_intern(&relink->state, hash_name(name, strlen(name)));
    const StoredSymbol *symbol = stored_symbol(&relink->state, number);
    bool is_elsewhere = symbol->owner || (symbol->marks & MARK_IS_LINKERS) ||
                        (symbol->facts & (FACT_HIDDEN | FACT_PROTECTED));
    return symbol->library == library->id && symbol->library_index == index && !is_elsewhere ? number : 0;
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

void refuse_variant_call(Relink *relink, const Subject *subject)
{
    uint8_t flag = relink->link->target->variant_call_flag;
    if (!flag || !(subject->binding->flags & IS_IMPORTED))
        return;
    const InputFile *library;
    const ElfSymbol *entry = library_entry(relink, symbol_of(relink, subject), &library);
    if (entry && (entry->other & flag))
        give_up(relink, "%s has a function with a calling convention of its own", library->path);
}

// ---- Copies ----

static void add_alias(Relink *relink, NewCopy *copy, const InputFile *library, uint32_t index)
{
    const ElfSymbol *entry = &library->symbols[index];
    uint32_t number = find_import(relink, library, index);
    if (!number)
        return;
    Subject *alias = late_subject(relink, number);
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

bool copies_suit(Relink *relink, const InputFile *library)
{
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        const ElfSymbol *entry = &library->symbols[i];
        if (entry->section == SHN_UNDEF || elf_symbol_type(entry) == STT_FUNC)
            continue;
        const StoredSymbol *symbol = stored_symbol(&relink->state, find_import(relink, library, i));
        const StoredSlots *slots = stored_slots(&relink->state, symbol->slots);
        if ((slots->needs & NEEDS_COPY) &&
            (slots->copy_size != entry->size || slots->copy_address % copy_alignment(library, entry)))
            return false;
    }
    return true;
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
