// The long form of import library, which GNU ld writes: an archive of ordinary objects, each holding its part
// of the import tables in .idata$N sections. Unlike the short form, it can give a symbol any name in the DLL,
// and every version of GNU ld reads it.
//
// Linkers order the sections by the members' names. So the first member has the descriptor and marks where
// the tables start, each import adds a slot to them, and the last member ends them.
#include "base/archive_writer.h"
#include "pe/arch/target.h"
#include "pe/coff.h"
#include "pe/exports/exports.h"

#define MAX_SECTIONS 5
#define IMPORT_DATA (COFF_SECTION_DATA | COFF_SECTION_READ | COFF_SECTION_WRITE)
#define CODE (COFF_SECTION_CODE | COFF_SECTION_READ | COFF_SECTION_EXECUTE)

typedef struct {
    CoffSection header;
    const void *bytes;
    CoffReloc relocs[3];
} Section;

typedef struct {
    Arena *arena;
    Section sections[MAX_SECTIONS];
    uint16_t section_count;
    TextBuffer symbols, strings;
    TextList defined;
} Object;

typedef struct {
    Arena *arena;
    const ExportTable *table;
    const PeTarget *machine;
    const char *stem;                      // the DLL's name, as part of an identifier
    const char *head_symbol, *name_symbol; // the descriptor, and the DLL's name
    NameMap names;                         // that have a member
    VEC(NewMember) members;
} Library;

// Returns its index.
static uint32_t add_symbol(Object *object, const char *name, uint16_t section, uint8_t storage_class,
                           uint32_t value)
{
    CoffSymbol symbol = {.value = value, .section = section, .storage_class = storage_class};
    size_t size = strlen(name);
    if (size <= COFF_NAME_SIZE) {
        memcpy(symbol.name, name, size);
    } else {
        store_le32(symbol.name + 4, 4 + object->strings.count);
        text_append(object->arena, &object->strings, name, size + 1);
    }
    if (section && storage_class == COFF_CLASS_EXTERNAL)
        VEC_PUSH(object->arena, &object->defined, name);
    text_append(object->arena, &object->symbols, &symbol, sizeof symbol);
    return object->symbols.count / (uint32_t)sizeof symbol - 1;
}

// Section 0 makes a reference.
static uint32_t add_global(Object *object, const char *name, uint16_t section)
{
    return add_symbol(object, name, section, COFF_CLASS_EXTERNAL, 0);
}

// Returns its number. Sections come before any global, so that a section's symbol has the number less one.
static uint16_t add_section(Object *object, const char *name, uint32_t flags, uint32_t alignment,
                            const void *bytes, size_t size)
{
    Section *section = &object->sections[object->section_count++];
    flags |= (uint32_t)(1 + __builtin_ctz(alignment)) << COFF_ALIGNMENT_SHIFT;
    *section = (Section){{.size = (uint32_t)size, .flags = flags}, bytes};
    memcpy(section->header.name, name, strnlen(name, COFF_NAME_SIZE));
    add_symbol(object, name, object->section_count, COFF_CLASS_STATIC, 0);
    return object->section_count;
}

static uint32_t symbol_of_section(uint16_t number)
{
    return number - 1U;
}

static void add_reloc(Object *object, uint16_t number, uint32_t offset, uint16_t type, uint32_t symbol)
{
    Section *section = &object->sections[number - 1];
    section->relocs[section->header.reloc_count++] = (CoffReloc){offset, symbol, type};
}

static void append(Arena *arena, TextBuffer *out, const void *bytes, size_t size)
{
    if (size)
        text_append(arena, out, bytes, size);
}

static void add_member(Library *library, Object *object)
{
    Arena *arena = library->arena;
    // Says that the object is fit for SafeSEH: it has no exception handlers.
    if (library->machine->machine == COFF_MACHINE_I386)
        add_symbol(object, "@feat.00", (uint16_t)COFF_ABSOLUTE, COFF_CLASS_STATIC, 1);
    uint32_t end = (uint32_t)(sizeof(CoffHeader) + object->section_count * sizeof(CoffSection));
    for (uint16_t i = 0; i < object->section_count; i++) {
        CoffSection *header = &object->sections[i].header;
        header->offset = header->size ? end : 0;
        header->relocs_offset = header->reloc_count ? end + header->size : 0;
        end += header->size + header->reloc_count * (uint32_t)sizeof(CoffReloc);
    }
    CoffHeader header = {library->machine->machine, object->section_count, 0, end,
                         object->symbols.count / (uint32_t)sizeof(CoffSymbol)};
    uint32_t strings_size = 4 + object->strings.count;
    TextBuffer out = {0};
    VEC_RESERVE(arena, &out, (size_t)end + object->symbols.count + strings_size + 1);
    append(arena, &out, &header, sizeof header);
    for (uint16_t i = 0; i < object->section_count; i++)
        append(arena, &out, &object->sections[i].header, sizeof(CoffSection));
    for (const Section *section = object->sections; section < object->sections + object->section_count;
         section++) {
        append(arena, &out, section->bytes, section->header.size);
        append(arena, &out, section->relocs, section->header.reloc_count * sizeof(CoffReloc));
    }
    append(arena, &out, object->symbols.items, object->symbols.count);
    append(arena, &out, &strings_size, sizeof strings_size);
    append(arena, &out, object->strings.items, object->strings.count);
    const char *name = arena_format(arena, "%s_d%06u.o", library->stem, library->members.count);
    VEC_PUSH(arena, &library->members,
             (NewMember){name, {(const uint8_t *)out.items, out.count}, object->defined});
}

static void add_head(Library *library)
{
    static const PeImportDescriptor descriptor = {0};
    uint32_t word = library->machine->word_size;
    uint16_t rva = library->machine->rva_reloc;
    Object object = {library->arena};
    uint16_t head = add_section(&object, ".idata$2", IMPORT_DATA, 4, &descriptor, sizeof descriptor);
    uint16_t slots = add_section(&object, ".idata$5", IMPORT_DATA, word, NULL, 0);
    uint16_t lookups = add_section(&object, ".idata$4", IMPORT_DATA, word, NULL, 0);
    add_global(&object, library->head_symbol, head);
    add_reloc(&object, head, offsetof(PeImportDescriptor, lookups), rva, symbol_of_section(lookups));
    add_reloc(&object, head, offsetof(PeImportDescriptor, library_name), rva,
              add_global(&object, library->name_symbol, 0));
    add_reloc(&object, head, offsetof(PeImportDescriptor, addresses), rva, symbol_of_section(slots));
    add_member(library, &object);
}

// The text after `lead` zero bytes, ended and padded to an even size.
static Bytes padded_text(Arena *arena, size_t lead, const char *text)
{
    size_t size = align_up(lead + strlen(text) + 1, 2);
    uint8_t *bytes = NEW_ARRAY(arena, uint8_t, size);
    memcpy(bytes + lead, text, strlen(text) + 1);
    return (Bytes){bytes, size};
}

static void add_tail(Library *library)
{
    static const uint64_t zero = 0;
    uint32_t word = library->machine->word_size;
    Bytes name = padded_text(library->arena, 0, library->table->image_name);
    Object object = {library->arena};
    add_section(&object, ".idata$4", IMPORT_DATA, word, &zero, word);
    add_section(&object, ".idata$5", IMPORT_DATA, word, &zero, word);
    add_global(&object, library->name_symbol,
               add_section(&object, ".idata$7", IMPORT_DATA, 4, name.data, name.size));
    add_member(library, &object);
}

// `hint` is the export's place in the DLL's table of names, where the loader looks first.
static void add_import(Library *library, const PeExport *export, uint32_t hint, const char *c_name)
{
    static const uint32_t zero = 0;
    Arena *arena = library->arena;
    void **seen = name_map_at(arena, &library->names, c_name, strlen(c_name));
    if (*seen || export->is_private)
        return;
    *seen = library;

    const PeTarget *machine = library->machine;
    const PeCode *code = &machine->import_thunk;
    uint32_t word = machine->word_size;
    uint64_t slot = export->has_no_name ? (uint64_t)1 << (8 * word - 1) | export->ordinal : 0;
    Bytes name = export->has_no_name ? (Bytes){0} : padded_text(arena, 2, export->table_name);
    if (name.size)
        store_uint((uint8_t *)name.data, hint, 2, false);
    bool has_thunk = !export->is_data && !export->is_constant;
    Object object = {arena};
    uint16_t thunk = add_section(&object, ".text", CODE, 4, code->bytes, has_thunk ? code->size : 0);
    uint16_t tie = add_section(&object, ".idata$7", IMPORT_DATA, 4, &zero, sizeof zero);
    uint16_t slots = add_section(&object, ".idata$5", IMPORT_DATA, word, &slot, word);
    uint16_t lookups = add_section(&object, ".idata$4", IMPORT_DATA, word, &slot, word);
    uint16_t names = add_section(&object, ".idata$6", IMPORT_DATA, 2, name.data, name.size);

    const char *symbol = symbol_for_c_name(arena, library->table->has_underscores, c_name);
    if (has_thunk || export->is_constant)
        add_global(&object, symbol, has_thunk ? thunk : slots);
    add_global(&object, arena_format(arena, "__imp_%s", symbol), slots);
    // GNU ld's older kind of auto-import finds a variable's name by this.
    if (export->is_data && name.size)
        add_global(&object, arena_format(arena, "__nm_%s", symbol), names);
    // This reference is what brings in the first member, and through it the last.
    add_reloc(&object, tie, 0, machine->rva_reloc, add_global(&object, library->head_symbol, 0));
    for (unsigned i = 0; has_thunk && i < code->hole_count; i++)
        add_reloc(&object, thunk, code->holes[i].offset, code->holes[i].type, symbol_of_section(slots));
    if (name.size) {
        add_reloc(&object, slots, 0, machine->rva_reloc, symbol_of_section(names));
        add_reloc(&object, lookups, 0, machine->rva_reloc, symbol_of_section(names));
    }
    add_member(library, &object);
}

// A stdcall function that the DLL exports without its @N gets both names: compilers refer to it by the
// decorated one, and GNU ld's import library has the plain one.
static void add_other_names(Library *library, const PeExport *export, uint32_t hint)
{
    const char *plain = undecorated_name(library->arena, export->name);
    if (same_text(plain, export->table_name))
        add_import(library, export, hint, plain);
    const char *target =
        export->symbol ? c_name_of_symbol(library->table->has_underscores, export->symbol) : NULL;
    if (target && same_text(undecorated_name(library->arena, target), export->name))
        add_import(library, export, hint, target);
}

static void add_imports(Library *library)
{
    const ExportTable *table = library->table;
    for (int round = 0; round < 2; round++) {
        uint32_t hint = 0;
        const PeExport *synonym = table->synonyms.items;
        uint32_t synonyms_left = round ? 0 : table->synonyms.count;
        VEC_EACH (export, &table->exports) {
            if (round)
                add_other_names(library, export, hint);
            else
                add_import(library, export, hint, export->name);
            for (; synonyms_left && same_text(synonym->table_name, export->table_name); synonyms_left--)
                add_import(library, export, hint, synonym++->name);
            hint += !export->has_no_name;
        }
    }
}

bool import_library_write(Worker *worker, const ExportTable *table, const char *path)
{
    Arena *arena = &worker->arena;
    char *stem = arena_text(arena, table->image_name, strlen(table->image_name));
    for (char *at = stem; *at; at++)
        if (!is_c_identifier((const char[]){'_', *at, 0}))
            *at = '_';
    Library library = {arena, table, pe_target_by_machine(table->machine), stem};
    library.head_symbol =
        symbol_for_c_name(arena, table->has_underscores, arena_format(arena, "_head_%s", stem));
    library.name_symbol =
        symbol_for_c_name(arena, table->has_underscores, arena_format(arena, "%s_iname", stem));
    add_head(&library);
    add_imports(&library);
    add_tail(&library);
    return archive_write(worker, path, library.members.items, library.members.count);
}
