// Reading __LD,__compact_unwind, and hanging an object's records on its functions.
#include "base/sort.h"
#include "macho/input/object.h"
#include "macho/unwind/input.h"
#include "macho/unwind/unwind_info.h"

// An entry's pointers, as its relocations complete them.
typedef struct {
    uint64_t function, lsda;
    MachoSymbol *personality;
    bool has_function, has_lsda;
} Pointers;

typedef struct {
    uint64_t address;
    MachoSymbol *symbol;
} LastPersonality;

// A personality routine of the same object is named by its address, but needs a symbol for its GOT slot.
static MachoSymbol *symbol_at(const MachoFile *file, uint64_t address, LastPersonality *last)
{
    if (last->symbol && last->address == address)
        return last->symbol;
    *last = (LastPersonality){address};
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const Nlist *entry = &file->nlists[i];
        if (nlist_is(entry, N_SECT) && entry->value == address && file->symbols[i] &&
            macho_is_code(file->sections[entry->section - 1].flags) &&
            (!last->symbol || nlist_is_global(entry)))
            last->symbol = file->symbols[i];
    }
    return last->symbol;
}

static bool read_pointer(const MachoSection *section, RelocationInfo info, Pointers *all,
                         LastPersonality *last)
{
    const MachoFile *file = section->file;
    if (!range_fits(info.offset, 8, section->size) || info.size_log2 != 3 ||
        info.type != X86_64_RELOC_UNSIGNED || (info.is_external && info.target >= file->symbol_count))
        return false;
    Pointers *pointers = &all[info.offset / sizeof(CompactUnwindEntry)];
    uint64_t address = load_uint(section->data + info.offset, 8, false);
    size_t field = info.offset % sizeof(CompactUnwindEntry);
    if (field == offsetof(CompactUnwindEntry, personality)) {
        pointers->personality =
            info.is_external ? file->symbols[info.target] : symbol_at(file, address, last);
        return pointers->personality;
    }
    if (info.is_external && !nlist_is(&file->nlists[info.target], N_SECT))
        return false;
    address += info.is_external ? file->nlists[info.target].value : 0;
    if (field == offsetof(CompactUnwindEntry, function)) {
        pointers->function = address;
        pointers->has_function = true;
    } else {
        pointers->lsda = address;
        pointers->has_lsda = true;
    }
    return field == offsetof(CompactUnwindEntry, function) || field == offsetof(CompactUnwindEntry, lsda);
}

static bool add_record(UnwindReader *reader, const CompactUnwindEntry *entry, const Pointers *pointers)
{
    uint32_t offset;
    Atom *atom = pointers->has_function ? unwind_atom_at(reader->file, pointers->function, &offset) : NULL;
    if (!entry->length || (atom && (atom_flags(atom) & ATOM_DISCARDED)))
        return true;
    if (!atom)
        return macho_damaged(reader->worker, reader->file, "a compact unwind entry is for no function");
    Unwind *unwind = NEW(&reader->worker->arena, Unwind);
    *unwind = (Unwind){.offset = offset, .length = entry->length};
    VEC_PUSH(&reader->worker->arena, &reader->records, (FunctionRecord){pointers->function, atom, unwind});
    // An entry that only points to DWARF says nothing until its FDE is found.
    if ((entry->encoding & UNWIND_MODE_MASK) == unwind_dwarf_mode(reader->link->target.arch))
        return true;
    unwind->encoding = entry->encoding;
    unwind->personality = pointers->personality;
    return !pointers->has_lsda ||
           (unwind->lsda = unwind_atom_at(reader->file, pointers->lsda, &unwind->lsda_offset)) ||
           macho_damaged(reader->worker, reader->file, "a compact unwind entry's LSDA is in no section");
}

static bool read_compact_entries(UnwindReader *reader, const MachoSection *section, Scratch *scratch)
{
    if (section->size % sizeof(CompactUnwindEntry))
        return macho_damaged(reader->worker, reader->file, "__compact_unwind ends inside an entry");
    size_t count = section->size / sizeof(CompactUnwindEntry);
    Pointers *pointers = scratch_get(&reader->worker->arena, scratch, count * sizeof *pointers);
    memset(pointers, 0, count * sizeof *pointers);
    LastPersonality last = {0};
    for (uint32_t i = 0; i < section->header->reloc_count; i++)
        if (!read_pointer(section, raw_relocations(section)[i], pointers, &last))
            return macho_damaged(reader->worker, reader->file, "__compact_unwind has an invalid relocation");
    VEC_RESERVE(&reader->worker->arena, &reader->records, count);
    for (size_t i = 0; i < count; i++)
        if (!add_record(reader, (const CompactUnwindEntry *)section->data + i, &pointers[i]))
            return false;
    return true;
}

static int compare_records(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const FunctionRecord *)a)->address, ((const FunctionRecord *)b)->address);
}

static void sort_records(UnwindReader *reader)
{
    FunctionRecord *records = reader->records.items;
    for (uint32_t i = 1; i < reader->records.count; i++) {
        if (records[i].address < records[i - 1].address) {
            sort_stable(&reader->worker->arena, records, reader->records.count, sizeof *records,
                        compare_records, NULL);
            return;
        }
    }
}

void unwind_read(const MachoLink *link, Worker *worker, MachoFile *file, Scratch *scratch)
{
    UnwindReader reader = {link, worker, file};
    MachoSection *end = file->sections + file->section_count;
    for (MachoSection *section = file->sections; section < end; section++)
        if (section->role == ROLE_UNWIND && same_text(section->name, "__compact_unwind") &&
            !read_compact_entries(&reader, section, scratch))
            return;
    sort_records(&reader);
    reader.compact_count = reader.records.count;
    for (MachoSection *section = file->sections; section < end; section++)
        if (section->role == ROLE_UNWIND && same_text(section->name, "__eh_frame") &&
            !read_frames(&reader, section))
            return;
    sort_records(&reader);
    for (uint32_t i = reader.records.count; i--;) {
        FunctionRecord *record = &reader.records.items[i];
        record->unwind->next = record->atom->unwind;
        record->atom->unwind = record->unwind;
    }
}
