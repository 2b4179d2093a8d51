// Merging equal strings and constants, and then the records that only point to them. Among equals the most
// aligned stays, and then the first.
#include "base/pool.h"
#include "macho/select/select.h"

#define CFSTRING_SIZE 32
#define MOST_RECORD_POINTERS 2

typedef struct {
    InternHead head;
    _Atomic uint64_t claim; // an alignment, above the complements of a part's index and an atom's
} Literal;

typedef struct {
    MachoSection *section;
    uint32_t space;    // the same for sections of one name
    uint32_t *numbers; // by atom; 0 for one that takes no part
} Part;

typedef struct {
    Interner table;
    VEC(Part) parts;
    NameMap spaces;
} Merger;

// What makes two records the same. It has no padding.
typedef struct {
    uint8_t bytes[CFSTRING_SIZE];
    struct {
        const void *target;
        uint64_t offset, form;
    } __attribute__((packed)) pointers[MOST_RECORD_POINTERS];
} RecordKey;

static const RecordKey *describe_record(Arena *arena, const Atom *atom)
{
    RecordKey *key = NEW(arena, RecordKey);
    memcpy(key->bytes, atom->data, atom->size);
    for (uint32_t i = 0; i < atom->reloc_count; i++) {
        const MachoReloc *reloc = &atom->relocs[i];
        int64_t offset = reloc->addend;
        bool is_direct = reloc->to_atom || symbol_is_direct(reloc->symbol);
        key->pointers[i].target = is_direct ? (const void *)reloc_target(reloc, &offset) : reloc->symbol;
        key->pointers[i].offset = (uint64_t)offset;
        key->pointers[i].form = reloc_form(reloc);
        memset(key->bytes + reloc->offset, 0, MACHO_POINTER_SIZE);
    }
    return key;
}

static bool takes_part(const Atom *atom)
{
    if ((atom_flags(atom) & (ATOM_LIVE | ATOM_ADDRESS_MATTERS)) != ATOM_LIVE || !atom->data)
        return false;
    if (atom->section->role == ROLE_LITERALS)
        return true;
    for (uint32_t i = 0; i < atom->reloc_count; i++)
        if (!ref_is_pointer(atom->relocs[i].kind))
            return false;
    return atom->size <= CFSTRING_SIZE && atom->reloc_count <= MOST_RECORD_POINTERS;
}

static bool intern_part(void *context, Worker *worker, uint32_t index)
{
    Merger *merger = context;
    Part *part = &merger->parts.items[index];
    const MachoSection *section = part->section;
    if (!interner_reserve(&merger->table, section->atom_count))
        return false;
    part->numbers = NEW_ARRAY(&worker->arena, uint32_t, section->atom_count);
    uint32_t added = 0;
    for (uint32_t next = 0; next < section->atom_count;) {
        InternKey keys[INTERN_BATCH];
        uint32_t indexes[INTERN_BATCH], numbers[INTERN_BATCH], count = 0;
        for (; next < section->atom_count && count < INTERN_BATCH; next++) {
            const Atom *atom = &section->atoms[next];
            if (!takes_part(atom))
                continue;
            keys[count] = section->role == ROLE_LITERALS
                              ? interner_key(&merger->table, atom->data, atom->size, part->space)
                              : interner_key(&merger->table, describe_record(&worker->arena, atom),
                                             sizeof(RecordKey), part->space);
            indexes[count++] = next;
        }
        added += interner_add(&merger->table, worker, keys, count, numbers);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t place = (uint64_t)index << 32 | indexes[i];
            part->numbers[indexes[i]] = numbers[i];
            atomic_raise_u64(&((Literal *)merger->table.entries)[numbers[i]].claim,
                             (uint64_t)section->atoms[indexes[i]].align_log2 << 59 | (~place << 5 >> 5));
        }
    }
    interner_release(&merger->table, section->atom_count - added);
    return true;
}

static void replace_in_part(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    const Merger *merger = context;
    const Part *part = &merger->parts.items[index];
    const Literal *literals = merger->table.entries;
    for (uint32_t i = 0; i < part->section->atom_count; i++) {
        if (!part->numbers[i])
            continue;
        uint64_t place = ~RELAXED(literals[part->numbers[i]].claim) << 5 >> 5;
        Atom *atom = &part->section->atoms[i];
        Atom *winner = &merger->parts.items[place >> 32].section->atoms[(uint32_t)place];
        if (winner != atom) {
            atom->replacement = winner;
            bool keeps_names = part->section->role == ROLE_LITERALS && (atom_flags(atom) & ATOM_NAMED);
            atom_change_flags(atom, keeps_names ? ATOM_FOLDED : 0, ATOM_LIVE);
        }
    }
}

static bool has_mergeable_records(const MachoSection *section)
{
    return (section->flags & SECTION_TYPE) == S_LITERAL_POINTERS || same_text(section->name, "__cfstring") ||
           same_text(section->name, "__objc_classrefs");
}

static void merge_role(MachoLink *link, const MachoSectionList *sections, SectionRole role)
{
    Merger merger = {0};
    uint64_t atom_count = 0;
    VEC_EACH (place, sections) {
        MachoSection *section = *place;
        if (section->role != role || (role == ROLE_RECORDS && !has_mergeable_records(section)))
            continue;
        void **space = name_map_at(link->arena, &merger.spaces, section, SECTION_NAMES_SIZE);
        if (!*space) {
            *space = NEW(link->arena, uint32_t);
            *(uint32_t *)*space = merger.spaces.count;
        }
        VEC_PUSH(link->arena, &merger.parts, (Part){section, *(uint32_t *)*space});
        atom_count += section->atom_count;
    }
    if (atom_count < 2)
        return;
    interner_init(link->worker, &merger.table, sizeof(Literal));
    interner_make_room(link->worker, &merger.table, atom_count);
    interner_run(link->worker, &merger.table, "intern literals", merger.parts.count, intern_part, &merger);
    // Keys read other atoms' replacements, so none changes until all are made.
    parallel_for(link->worker, "replace literals", merger.parts.count, replace_in_part, &merger);
}

void macho_merge_literals(MachoLink *link)
{
    MachoSectionList sections = macho_list_sections(link);
    merge_role(link, &sections, ROLE_LITERALS);
    merge_role(link, &sections, ROLE_RECORDS);
}
