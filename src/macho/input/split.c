// Cutting sections into atoms.
#include "base/sort.h"
#include "macho/input/object.h"

// The size of the section's records, or 0 if it is not an array.
static uint32_t record_size(const MachoSection *section)
{
    static const struct {
        const char *name;
        uint32_t size;
    } arrays[] = {
        {"__cfstring", 32},      {"__objc_classrefs", 8}, {"__objc_superrefs", 8}, {"__objc_classlist", 8},
        {"__objc_nlclslist", 8}, {"__objc_catlist", 8},   {"__objc_nlcatlist", 8},
    };
    switch (section->flags & SECTION_TYPE) {
    case S_4BYTE_LITERALS:
        return 4;
    case S_16BYTE_LITERALS:
        return 16;
    case S_8BYTE_LITERALS:
    case S_LITERAL_POINTERS:
    case S_MOD_INIT_FUNC_POINTERS:
    case S_MOD_TERM_FUNC_POINTERS:
        return MACHO_POINTER_SIZE;
    case S_REGULAR:
        for (size_t i = 0; i < COUNT_OF(arrays) && starts_with(section->segment_name, "__DATA"); i++)
            if (same_text(section->name, arrays[i].name))
                return arrays[i].size;
        return 0;
    default:
        return 0;
    }
}

static bool is_always_kept(const MachoSection *section)
{
    uint32_t type = section->flags & SECTION_TYPE;
    return (section->flags & S_ATTR_NO_DEAD_STRIP) || type == S_MOD_INIT_FUNC_POINTERS ||
           type == S_MOD_TERM_FUNC_POINTERS || type == S_THREAD_LOCAL_INIT_FUNCTION_POINTERS ||
           type == S_INTERPOSING || same_text(section->name, "__interpose");
}

// Exception tables go with their functions, even without -dead_strip.
static uint16_t first_flags(const MachoLink *link, const MachoSection *section)
{
    if (section->role == ROLE_UNWIND)
        return 0;
    bool is_root = is_always_kept(section) || !section->file->splits_at_symbols ||
                   (!link->options->dead_strip && !same_text(section->name, "__gcc_except_tab"));
    return is_root ? ATOM_LIVE | ATOM_ROOT : 0;
}

static void allocate_atoms(Worker *worker, MachoSection *section, uint32_t count)
{
    section->atoms = arena_alloc_array(&worker->arena, count, sizeof(Atom), 64);
    section->atom_count = count;
}

// Fills in atoms that have only their offsets.
static void complete_atoms(const MachoLink *link, MachoSection *section)
{
    uint16_t flags = first_flags(link, section);
    uint32_t end = (uint32_t)section->size;
    for (uint32_t i = section->atom_count; i--;) {
        uint32_t offset = section->atoms[i].offset;
        // A literal needs only as much alignment as it happens to have.
        unsigned align_log2 = section->role == ROLE_LITERALS
                                  ? (unsigned)__builtin_ctz(offset | 1U << section->align_log2)
                                  : section->align_log2;
        section->atoms[i] = (Atom){section->data ? section->data + offset : NULL,
                                   .section = section,
                                   .offset = offset,
                                   .size = end - offset,
                                   .flags = end > offset ? flags : 0,
                                   .align_log2 = (uint8_t)align_log2};
        end = offset;
    }
}

static bool split_strings(Worker *worker, MachoSection *section)
{
    const char *text = (const char *)section->data;
    if (text[section->size - 1])
        return macho_damaged(worker, section->file, "a section of strings does not end in a NUL");
    uint32_t count = 0;
    for (size_t i = 0; i < section->size; i++)
        count += !text[i];
    allocate_atoms(worker, section, count);
    for (uint32_t i = 1, offset = 0; i < count; i++)
        section->atoms[i].offset = offset += (uint32_t)strlen(text + offset) + 1;
    return true;
}

static bool split_records(Worker *worker, MachoSection *section, uint32_t size)
{
    if (section->size % size)
        return macho_damaged(worker, section->file,
                             "a section's size is not a multiple of its entries' size");
    allocate_atoms(worker, section, (uint32_t)section->size / size);
    for (uint32_t i = 0; i < section->atom_count; i++)
        section->atoms[i].offset = i * size;
    return true;
}

static bool split_by_contents(Worker *worker, MachoSection *section)
{
    uint32_t type = section->flags & SECTION_TYPE;
    uint32_t size = section->role == ROLE_PLAIN || section->role == ROLE_LITERALS ? record_size(section) : 0;
    if (size && section->role == ROLE_PLAIN)
        section->role = ROLE_RECORDS;
    // Compilers may give these arrays of pointers no alignment, which dyld needs, or so much that the padding
    // would read as more entries.
    bool is_array = section->role == ROLE_RECORDS || type == S_THREAD_LOCAL_VARIABLES;
    if (is_array && (section->align_log2 < 3 || type != S_16BYTE_LITERALS))
        section->align_log2 = 3;
    if (!section->size)
        return true;
    return size ? split_records(worker, section, size)
                : section->role != ROLE_LITERALS || split_strings(worker, section);
}

static bool starts_atom(const MachoFile *file, const Nlist *entry)
{
    return nlist_is(entry, N_SECT) && !(entry->description & N_ALT_ENTRY) &&
           file->sections[entry->section - 1].role == ROLE_PLAIN &&
           (nlist_is_global(entry) || nlist_name(file, entry)[0] != 'L');
}

// Gives the distinct places past a section's start where atoms begin, as an offset above a section's index.
// Those of one section come in rising order.
static uint64_t *find_starts(Worker *worker, const MachoFile *file, Scratch *scratch, uint32_t *count)
{
    uint64_t *keys = scratch_get(&worker->arena, scratch, (size_t)file->symbol_count * 2 * sizeof *keys);
    uint32_t found = 0, last[UINT8_MAX] = {0};
    for (uint32_t i = 0; i < file->symbol_count && file->splits_at_symbols; i++) {
        const Nlist *entry = &file->nlists[i];
        if (starts_atom(file, entry))
            keys[found++] =
                (entry->value - file->sections[entry->section - 1].address) << 32 | (entry->section - 1U);
    }
    sort_by_high_half(keys, keys + found, found);
    *count = 0;
    for (uint32_t i = 0; i < found; i++) {
        uint32_t *before = &last[(uint32_t)keys[i]];
        if (keys[i] >> 32 != *before)
            keys[(*count)++] = keys[i];
        *before = (uint32_t)(keys[i] >> 32);
    }
    return keys;
}

bool macho_split_object(const MachoLink *link, Worker *worker, MachoFile *file, Scratch *scratch)
{
    for (uint32_t i = 0; i < file->section_count; i++)
        if (!split_by_contents(worker, &file->sections[i]))
            return false;
    uint32_t count, later_atoms[UINT8_MAX] = {0};
    const uint64_t *starts = find_starts(worker, file, scratch, &count);
    for (uint32_t i = 0; i < count; i++)
        later_atoms[(uint32_t)starts[i]]++;
    for (uint32_t i = 0; i < file->section_count; i++)
        if (!file->sections[i].atoms && file->sections[i].role != ROLE_IGNORED)
            allocate_atoms(worker, &file->sections[i], later_atoms[i] + 1);
    for (uint32_t i = count; i--;) {
        uint32_t section = (uint32_t)starts[i];
        file->sections[section].atoms[later_atoms[section]--].offset = (uint32_t)(starts[i] >> 32);
    }
    for (MachoSection *section = file->sections; section && section < file->sections + file->section_count;
         section++) {
        complete_atoms(link, section);
        // UTF-16 text is cut at its labels, as it may hold NULs, and then merges like any string.
        if (section->role == ROLE_PLAIN && section_is(section, "__TEXT", "__ustring") &&
            file->splits_at_symbols && section->data && !section->header->reloc_count)
            section->role = ROLE_LITERALS;
    }
    return true;
}
