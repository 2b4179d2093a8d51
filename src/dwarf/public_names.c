// This reads most of the debug data of a link, so each abbreviation is first boiled down to a few steps
// that pass over whole runs of attributes, and the insides of functions are skipped.
#include "dwarf/public_names.h"

#define NO_SCOPE UINT32_MAX
// A concrete function names an abstract one, which names a declaration.
#define LONGEST_CHAIN_OF_ORIGINS 8
#define LONGEST_TEXT ((uint32_t)1 << 31)

enum {
    DW_TAG_class_type = 0x02,
    DW_TAG_enumeration_type = 0x04,
    DW_TAG_structure_type = 0x13,
    DW_TAG_typedef = 0x16,
    DW_TAG_union_type = 0x17,
    DW_TAG_module = 0x1e,
    DW_TAG_subrange_type = 0x21,
    DW_TAG_base_type = 0x24,
    DW_TAG_constant = 0x27,
    DW_TAG_enumerator = 0x28,
    DW_TAG_interface_type = 0x38,
    DW_TAG_namespace = 0x39,
    DW_TAG_unspecified_type = 0x3b,
    DW_AT_sibling = 0x01,
    DW_AT_const_value = 0x1c,
    DW_AT_enum_class = 0x6d,
};

typedef enum {
    ENTRY_OTHER,
    ENTRY_PLAIN_TYPE,
    ENTRY_ENUMERATOR,
    ENTRY_VARIABLE,
    ENTRY_FUNCTION,
    // These hold other names.
    ENTRY_CLASS,
    ENTRY_ENUMERATION,
    ENTRY_NAMESPACE,
} EntryKind;

// What an attribute tells. Those from IS_DECLARATION on are also bits of Entry.traits.
enum {
    TELLS_NOTHING,
    TELLS_NAME,
    TELLS_SIBLING,
    TELLS_ORIGIN,
    IS_DECLARATION = 1 << 2,
    IS_EXTERNAL = 1 << 3,
    IS_ENUM_CLASS = 1 << 4,
    HAS_VALUE = 1 << 5,
};

// Passes `skip` bytes, and then takes one attribute. A form of 0 ends the entry.
typedef struct {
    uint32_t skip;
    uint16_t form;
    uint8_t size; // 0 if it varies
    uint8_t tells;
} Step;

typedef struct {
    uint64_t code;
    uint32_t first_step;
    uint8_t kind, traits;
    bool has_children;
} Shape;

typedef struct {
    DwarfUnit unit;
    uint32_t index;
    uint32_t first_shape, shape_count;
} Unit;

// Where an attribute lies, for the few that turn out to be needed. The form is 0 if there is none.
typedef struct {
    const uint8_t *field;
    uint16_t form;
} Field;

typedef struct {
    const Shape *shape; // null at the end of a list of children
    Field name, origin;
    uint64_t sibling; // from the start of the unit; 0 if unknown
    uint8_t traits;
} Entry;

// A namespace, class or enumeration. Its members' names start with its own, unless that is empty.
typedef struct {
    uint64_t start, end;
    uint32_t text, size;
    uint32_t parent;
} Scope;

// A definition whose name and scope are those of another entry.
typedef struct {
    Entry entry;
    uint32_t unit; // in NameScanner.units
} Deferred;

struct NameScanner {
    _Alignas(64) Arena *arena;
    IndexSource *source;
    VEC(Unit) units;
    VEC(Shape) shapes;
    VEC(Step) steps;
    VEC(Scope) scopes; // by rising start
    VEC(Deferred) deferred;
};

NameScanner *name_scanner_new(Arena *arena)
{
    NameScanner *scanner = NEW(arena, NameScanner);
    scanner->arena = arena;
    return scanner;
}

void name_scanner_add_unit(NameScanner *scanner, const DwarfUnit *unit, uint32_t index)
{
    VEC_PUSH(scanner->arena, &scanner->units, (Unit){*unit, index});
}

// ---- Abbreviations ----

static EntryKind kind_of_tag(uint64_t tag)
{
    switch (tag) {
    case DW_TAG_typedef:
    case DW_TAG_base_type:
    case DW_TAG_subrange_type:
    case DW_TAG_unspecified_type:
        return ENTRY_PLAIN_TYPE;
    case DW_TAG_enumerator:
        return ENTRY_ENUMERATOR;
    case DW_TAG_variable:
    case DW_TAG_constant:
        return ENTRY_VARIABLE;
    case DW_TAG_subprogram:
        return ENTRY_FUNCTION;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_interface_type:
        return ENTRY_CLASS;
    case DW_TAG_enumeration_type:
        return ENTRY_ENUMERATION;
    case DW_TAG_namespace:
    case DW_TAG_module:
        return ENTRY_NAMESPACE;
    default:
        return ENTRY_OTHER;
    }
}

static uint8_t what_it_tells(uint64_t attribute)
{
    switch (attribute) {
    case DW_AT_name:
        return TELLS_NAME;
    case DW_AT_sibling:
        return TELLS_SIBLING;
    case DW_AT_specification:
    case DW_AT_abstract_origin:
        return TELLS_ORIGIN;
    case DW_AT_declaration:
        return IS_DECLARATION;
    case DW_AT_external:
        return IS_EXTERNAL;
    case DW_AT_enum_class:
        return IS_ENUM_CLASS;
    case DW_AT_location:
    case DW_AT_const_value:
        return HAS_VALUE;
    default:
        return TELLS_NOTHING;
    }
}

static void add_steps(NameScanner *scanner, const DwarfUnit *unit, Reader *reader, Shape *shape)
{
    uint32_t skip = 0;
    for (DwarfAttribute attribute; dwarf_read_specification(reader, &attribute);) {
        uint8_t tells = what_it_tells(attribute.name);
        if (shape->kind == ENTRY_OTHER && tells != TELLS_SIBLING)
            tells = TELLS_NOTHING;
        if (tells == HAS_VALUE || (tells >= IS_DECLARATION && attribute.form != DW_FORM_flag)) {
            shape->traits |= tells;
            tells = TELLS_NOTHING;
        }
        if (attribute.form == DW_FORM_flag_present || attribute.form == DW_FORM_implicit_const)
            continue;
        if (!attribute.form || attribute.form > UINT16_MAX)
            reader->overrun = true;
        unsigned size = dwarf_form_size(unit, attribute.form);
        if (size && !tells) {
            skip += size;
            continue;
        }
        VEC_PUSH(scanner->arena, &scanner->steps,
                 (Step){skip, (uint16_t)attribute.form, (uint8_t)size, tells});
        skip = 0;
    }
    VEC_PUSH(scanner->arena, &scanner->steps, (Step){skip});
}

static bool read_shapes(NameScanner *scanner, Unit *unit)
{
    Reader reader = dwarf_cursor(unit->unit.data, DWARF_ABBREV, unit->unit.abbreviations).reader;
    unit->first_shape = scanner->shapes.count;
    for (uint64_t code; (code = read_uleb128(&reader));) {
        Shape shape = {code, scanner->steps.count, (uint8_t)kind_of_tag(read_uleb128(&reader))};
        shape.has_children = read_uint(&reader, 1);
        add_steps(scanner, &unit->unit, &reader, &shape);
        VEC_PUSH(scanner->arena, &scanner->shapes, shape);
    }
    unit->shape_count = scanner->shapes.count - unit->first_shape;
    return !reader.overrun;
}

// ---- Entries ----

static uint64_t offset_of(const Unit *unit, const uint8_t *place)
{
    return (uint64_t)(place - unit->unit.data->sections[DWARF_INFO].data);
}

static Reader reader_at(const Unit *unit, uint64_t offset)
{
    return dwarf_entries(&unit->unit, offset).cursor.reader;
}

static __attribute__((noinline)) Reader pass_unusual_form(const Unit *unit, Reader reader, uint16_t form)
{
    DwarfCursor cursor = {reader, unit->unit.data, DWARF_INFO};
    dwarf_read_form(&cursor, &unit->unit, &(DwarfAttribute){.form = form});
    return cursor.reader;
}

static const Shape *search_shapes(const Shape *shapes, uint32_t count, uint64_t code)
{
    for (uint32_t i = 0; i < count; i++)
        if (shapes[i].code == code)
            return &shapes[i];
    return NULL;
}

ALWAYS_INLINE Entry read_entry(const NameScanner *scanner, const Unit *unit, Reader *reader)
{
    Entry entry = {0};
    uint64_t code = read_uleb128(reader);
    if (!code)
        return entry;
    const Shape *shapes = scanner->shapes.items + unit->first_shape;
    entry.shape = LIKELY(code <= unit->shape_count && shapes[code - 1].code == code)
                      ? &shapes[code - 1]
                      : search_shapes(shapes, unit->shape_count, code);
    if (UNLIKELY(!entry.shape)) {
        reader_skip(reader, UINT64_MAX);
        return entry;
    }
    entry.traits = entry.shape->traits;
    for (const Step *step = scanner->steps.items + entry.shape->first_step;; step++) {
        reader_skip(reader, step->skip);
        if (!step->form)
            return entry;
        if (step->tells == TELLS_NAME)
            entry.name = (Field){reader->next, step->form};
        else if (step->tells == TELLS_ORIGIN)
            entry.origin = (Field){reader->next, step->form};
        if (step->tells == TELLS_SIBLING && step->form == DW_FORM_ref4)
            entry.sibling = read_uint(reader, 4);
        else if (UNLIKELY(step->tells >= IS_DECLARATION))
            entry.traits |= read_uint(reader, 1) ? step->tells : 0;
        else if (step->size)
            reader_skip(reader, step->size);
        else if (step->form == DW_FORM_exprloc)
            reader_skip(reader, read_uleb128(reader));
        else
            *reader = pass_unusual_form(unit, *reader, step->form);
    }
}

static DwarfAttribute read_field(const Unit *unit, Field field)
{
    DwarfCursor cursor = dwarf_cursor(unit->unit.data, DWARF_INFO, offset_of(unit, field.field));
    DwarfAttribute attribute = {.form = field.form};
    dwarf_read_form(&cursor, &unit->unit, &attribute);
    return attribute;
}

static const char *entry_name(const Unit *unit, const Entry *entry)
{
    if (!entry->name.form)
        return NULL;
    DwarfAttribute attribute = read_field(unit, entry->name);
    return dwarf_string(&unit->unit, DWARF_INFO, &attribute);
}

// ---- Names ----

static bool is_cxx(const Unit *unit)
{
    enum { CXX = 0x04, OBJC_CXX = 0x11, CXX_03 = 0x19, CXX_11, CXX_14 = 0x21, CXX_17 = 0x2a, CXX_20 };
    uint64_t language = unit->unit.language;
    return language == CXX || language == OBJC_CXX || language == CXX_03 || language == CXX_11 ||
           language == CXX_14 || language == CXX_17 || language == CXX_20;
}

static bool qualifies_names(const Unit *unit)
{
    enum { FORTRAN_90 = 0x08, FORTRAN_95 = 0x0e, RUST = 0x1c, FORTRAN_03 = 0x22, FORTRAN_08 };
    uint64_t language = unit->unit.language;
    return is_cxx(unit) || language == RUST || language == FORTRAN_90 || language == FORTRAN_95 ||
           language == FORTRAN_03 || language == FORTRAN_08;
}

// Returns a scope that holds only the text.
static Scope qualify(const NameScanner *scanner, uint32_t scope, const char *name)
{
    TextBuffer *text = &scanner->source->text;
    uint32_t prefix = scope == NO_SCOPE ? 0 : scanner->scopes.items[scope].size;
    size_t length = strlen(name), size = (prefix ? prefix + strlen("::") : 0) + length;
    if (text->count + size > LONGEST_TEXT)
        arena_out_of_memory(scanner->arena);
    VEC_RESERVE(scanner->arena, text, size + 1);
    char *to = text->items + text->count;
    if (prefix) {
        memcpy(to, text->items + scanner->scopes.items[scope].text, prefix);
        to[prefix] = to[prefix + 1] = ':';
    }
    memcpy(to + size - length, name, length);
    text->count += (uint32_t)size;
    return (Scope){.text = text->count - (uint32_t)size, .size = (uint32_t)size};
}

// GDB looks in the block that the kind says. Only in C++ are classes and enumerators global.
static uint8_t symbol_kind(const Unit *unit, const Entry *entry)
{
    uint8_t unless_cxx = is_cxx(unit) ? 0 : GDB_SYMBOL_STATIC;
    uint8_t unless_external = entry->traits & IS_EXTERNAL ? 0 : GDB_SYMBOL_STATIC;
    switch (entry->shape->kind) {
    case ENTRY_FUNCTION:
        return GDB_SYMBOL_FUNCTION | unless_external;
    case ENTRY_VARIABLE:
        return GDB_SYMBOL_VARIABLE | unless_external;
    case ENTRY_ENUMERATOR:
        return GDB_SYMBOL_VARIABLE | unless_cxx;
    case ENTRY_PLAIN_TYPE:
        return GDB_SYMBOL_TYPE | GDB_SYMBOL_STATIC;
    case ENTRY_NAMESPACE:
        return GDB_SYMBOL_TYPE;
    default:
        return GDB_SYMBOL_TYPE | unless_cxx;
    }
}

static void add_name(const NameScanner *scanner, const Unit *unit, const Entry *entry, Scope name)
{
    VEC_PUSH(scanner->arena, &scanner->source->names,
             (IndexedName){name.text, name.size, unit->index, symbol_kind(unit, entry)});
}

static const Unit *unit_holding(const NameScanner *scanner, uint64_t offset)
{
    const Unit *low = scanner->units.items;
    for (uint32_t count = scanner->units.count; count > 1; count -= count / 2)
        if (low[count / 2].unit.offset <= offset)
            low += count / 2;
    return offset >= low->unit.first_entry && offset < low->unit.end ? low : NULL;
}

static uint32_t scope_holding(const NameScanner *scanner, uint64_t offset)
{
    const Scope *scopes = scanner->scopes.items;
    uint32_t low = 0;
    for (uint32_t high = scanner->scopes.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (scopes[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t scope = low - 1;
    while (scope != NO_SCOPE && scopes[scope].end <= offset)
        scope = scopes[scope].parent;
    return scope;
}

// Follows an entry's origins to its declaration. Returns the first name on the way, or null.
static const char *trace_origins(const NameScanner *scanner, const Unit *unit, Entry *entry, uint32_t *scope)
{
    const char *name = entry_name(unit, entry);
    Entry origin = *entry;
    for (unsigned links = 0; origin.origin.form && links < LONGEST_CHAIN_OF_ORIGINS; links++) {
        DwarfAttribute attribute = read_field(unit, origin.origin);
        uint64_t offset;
        if (!dwarf_reference(&unit->unit, &attribute, &offset) || !(unit = unit_holding(scanner, offset)))
            break;
        Reader reader = reader_at(unit, offset);
        origin = read_entry(scanner, unit, &reader);
        if (reader.overrun)
            break;
        name = name ? name : entry_name(unit, &origin);
        entry->traits |= origin.traits & IS_EXTERNAL;
        *scope = scope_holding(scanner, offset);
    }
    return name;
}

static void note_definition(NameScanner *scanner, const Unit *unit, const Entry *entry, uint32_t scope)
{
    if (entry->shape->kind == ENTRY_VARIABLE ? !(entry->traits & HAS_VALUE) : entry->traits & IS_DECLARATION)
        return;
    if (entry->origin.form) {
        VEC_PUSH(scanner->arena, &scanner->deferred,
                 (Deferred){*entry, (uint32_t)(unit - scanner->units.items)});
        return;
    }
    const char *name = entry_name(unit, entry);
    if (name)
        add_name(scanner, unit, entry, qualify(scanner, scope, name));
}

// Lists the entry, and returns the scope of its children.
static Scope note_scope(NameScanner *scanner, const Unit *unit, Entry *entry, uint32_t parent)
{
    EntryKind kind = entry->shape->kind;
    bool is_declaration = entry->traits & IS_DECLARATION;
    if (is_declaration && !entry->shape->has_children)
        return (Scope){0};
    const char *name = trace_origins(scanner, unit, entry, &parent);
    if (!name && kind == ENTRY_NAMESPACE)
        name = "(anonymous namespace)";
    Scope outer = parent == NO_SCOPE ? (Scope){0} : scanner->scopes.items[parent];
    if (!name)
        return outer;
    Scope own = qualify(scanner, parent, name);
    if (!is_declaration)
        add_name(scanner, unit, entry, own);
    return qualifies_names(unit) && (kind != ENTRY_ENUMERATION || (entry->traits & IS_ENUM_CLASS)) ? own
                                                                                                   : outer;
}

static bool scan_unit(NameScanner *scanner, const Unit *unit)
{
    Reader reader = reader_at(unit, unit->unit.first_entry);
    read_entry(scanner, unit, &reader);
    uint32_t scope = NO_SCOPE;
    uint64_t levels_to_skip = 0;
    while (reader.left) {
        uint64_t offset = unit->unit.end - reader.left;
        Entry entry = read_entry(scanner, unit, &reader);
        if (UNLIKELY(reader.overrun))
            return false;
        if (!entry.shape) {
            if (levels_to_skip) {
                levels_to_skip--;
            } else if (scope != NO_SCOPE) {
                scanner->scopes.items[scope].end = offset;
                scope = scanner->scopes.items[scope].parent;
            }
            continue;
        }
        if (!levels_to_skip && entry.shape->kind >= ENTRY_CLASS) {
            Entry holder = entry;
            Scope inner = note_scope(scanner, unit, &holder, scope);
            if (entry.shape->has_children) {
                VEC_PUSH(scanner->arena, &scanner->scopes,
                         (Scope){offset, unit->unit.end, inner.text, inner.size, scope});
                scope = scanner->scopes.count - 1;
            }
            continue;
        }
        if (!levels_to_skip && entry.shape->kind != ENTRY_OTHER &&
            (entry.traits & (IS_DECLARATION | HAS_VALUE)) != IS_DECLARATION) {
            Entry definition = entry;
            note_definition(scanner, unit, &definition, scope);
        }
        if (entry.shape->has_children) {
            uint64_t distance = unit->unit.offset + entry.sibling - (unit->unit.end - reader.left);
            if (entry.sibling && distance <= reader.left)
                reader_skip(&reader, distance);
            else
                levels_to_skip++;
        }
    }
    return !reader.overrun;
}

bool name_scanner_run(NameScanner *scanner, IndexSource *source)
{
    scanner->source = source;
    scanner->shapes.count = scanner->steps.count = scanner->scopes.count = scanner->deferred.count = 0;
    bool is_sound = true;
    VEC_EACH (unit, &scanner->units)
        is_sound = is_sound && read_shapes(scanner, unit);
    VEC_EACH (unit, &scanner->units)
        is_sound = is_sound && scan_unit(scanner, unit);
    VEC_EACH (deferred, &scanner->deferred) {
        const Unit *unit = &scanner->units.items[deferred->unit];
        uint32_t scope = NO_SCOPE;
        const char *name = trace_origins(scanner, unit, &deferred->entry, &scope);
        if (name)
            add_name(scanner, unit, &deferred->entry, qualify(scanner, scope, name));
    }
    scanner->units.count = 0;
    return is_sound;
}
