// This reads most of the debug data of a link, so each abbreviation is first boiled down to a few steps
// that pass over whole runs of attributes, and the insides of functions are skipped.
#include "dwarf/public_names.h"

#include "base/bisect.h"

#define NO_SCOPE UINT32_MAX
// A concrete function names an abstract one, which names a declaration.
#define LONGEST_CHAIN_OF_ORIGINS 8
#define LARGEST_MEMO (256 * KIB)
#define PREFETCH_DISTANCE 1024
// Units may share abbreviations, and names their strings and scopes, so a small file could ask for vast
// memory. One that takes this many times its own size counts as damaged.
#define LARGEST_EXPANSION 1024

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

enum { IS_DECLARATION = 1, IS_EXTERNAL = 2, IS_ENUM_CLASS = 4, HAS_VALUE = 8 };
typedef enum { FIELD_NAME, FIELD_ORIGIN, FIELD_SIBLING, FIELDS } FieldId;

// Attributes of fixed size that take `size` bytes, and then one whose size varies. A form of 0 ends the
// entry.
typedef struct {
    uint32_t size;
    uint16_t form;
} Step;

// Where an attribute lies in every entry of a shape. The form is 0 if there is none.
typedef struct {
    uint32_t step, offset;
    uint16_t form;
} FieldPlace;

typedef struct {
    uint64_t code;
    uint32_t first_step;
    uint8_t kind, traits;
    bool has_children;
    bool is_wanted; // it may define a name or a scope
    FieldPlace places[FIELDS];
} Shape;

typedef struct {
    DwarfUnit unit;
    uint32_t index;
    bool is_cxx, qualifies_names;
    uint32_t first_shape, shape_count;
} Unit;

typedef struct {
    const Shape *shape; // null at the end of a list of children
    const uint8_t *fields[FIELDS];
} Entry;

// A namespace, class or enumeration.
typedef struct {
    uint64_t start, end;
    uint32_t prefix; // the name that qualifies its members, or 0
    uint32_t parent;
} Scope;

// The name that a prefix and a string made before.
typedef struct {
    uint32_t prefix, string, name;
} Memo;

// An entry that may be listed.
typedef struct {
    const Unit *unit;
    Entry entry;
    uint32_t scope;
} Candidate;

// The search for a candidate's name.
typedef struct {
    const Unit *unit;     // of the entry that has the name
    const uint8_t *field; // null if none has
    uint16_t form;
    DwarfAttribute attribute; // read only for a name that is new
    uint32_t prefix;
    uint32_t string; // from the StringIdentifier
    uint32_t name;
    uint8_t traits;
} Naming;

struct NameScanner {
    _Alignas(64) Arena *arena;
    IndexSource *source;
    int64_t allowance; // in bytes, for shapes and names
    VEC(Unit) units;
    VEC(Shape) shapes;
    VEC(Step) steps;
    VEC(Scope) scopes;         // by rising start
    VEC(Candidate) candidates; // but for scopes, which are named at once
    StringIdentifier identify;
    Memo *memos;
    uint32_t memo_mask;

    TextBuffer text;
    InternKey keys[INTERN_BATCH];
    StringField fields[INTERN_BATCH];
};

NameScanner *name_scanner_new(Arena *arena, StringIdentifier identify, uint64_t expected_names)
{
    NameScanner *scanner = NEW(arena, NameScanner);
    uint64_t memo_count = next_power_of_two(min_u64(expected_names, LARGEST_MEMO));
    *scanner = (NameScanner){arena, .identify = identify, .memos = NEW_ARRAY(arena, Memo, memo_count),
                             .memo_mask = (uint32_t)memo_count - 1};
    return scanner;
}

static bool is_cxx(uint64_t language)
{
    enum { CXX = 0x04, OBJC_CXX = 0x11, CXX_03 = 0x19, CXX_11, CXX_14 = 0x21, CXX_17 = 0x2a, CXX_20 };
    return language == CXX || language == OBJC_CXX || language == CXX_03 || language == CXX_11 ||
           language == CXX_14 || language == CXX_17 || language == CXX_20;
}

static bool qualifies_names(uint64_t language)
{
    enum { FORTRAN_90 = 0x08, FORTRAN_95 = 0x0e, RUST = 0x1c, FORTRAN_03 = 0x22, FORTRAN_08 };
    return is_cxx(language) || language == RUST || language == FORTRAN_90 || language == FORTRAN_95 ||
           language == FORTRAN_03 || language == FORTRAN_08;
}

void name_scanner_add_unit(NameScanner *scanner, const DwarfUnit *unit, uint32_t index)
{
    VEC_PUSH(scanner->arena, &scanner->units,
             (Unit){*unit, index, is_cxx(unit->language), qualifies_names(unit->language)});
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

// Compilers leave a flag out rather than make it false.
static void note_attribute(Shape *shape, uint64_t attribute, FieldPlace place)
{
    switch (attribute) {
    case DW_AT_name:
        shape->places[FIELD_NAME] = place;
        break;
    case DW_AT_sibling:
        if (place.form == DW_FORM_ref4)
            shape->places[FIELD_SIBLING] = place;
        break;
    case DW_AT_specification:
    case DW_AT_abstract_origin:
        shape->places[FIELD_ORIGIN] = place;
        break;
    case DW_AT_declaration:
        shape->traits |= IS_DECLARATION;
        break;
    case DW_AT_external:
        shape->traits |= IS_EXTERNAL;
        break;
    case DW_AT_enum_class:
        shape->traits |= IS_ENUM_CLASS;
        break;
    case DW_AT_location:
    case DW_AT_const_value:
        shape->traits |= HAS_VALUE;
        break;
    }
}

static void add_steps(NameScanner *scanner, const DwarfUnit *unit, Reader *reader, Shape *shape)
{
    uint32_t size = 0;
    for (DwarfAttribute attribute; dwarf_read_specification(reader, &attribute);) {
        if (!attribute.form || attribute.form > UINT16_MAX || size > INT32_MAX)
            reader->overrun = true;
        note_attribute(
            shape, attribute.name,
            (FieldPlace){scanner->steps.count - shape->first_step, size, (uint16_t)attribute.form});
        unsigned fixed = dwarf_form_size(unit, attribute.form);
        size += fixed;
        if (!fixed && attribute.form != DW_FORM_flag_present && attribute.form != DW_FORM_implicit_const) {
            VEC_PUSH(scanner->arena, &scanner->steps, (Step){size, (uint16_t)attribute.form});
            size = 0;
        }
    }
    VEC_PUSH(scanner->arena, &scanner->steps, (Step){size});
    bool is_defined = !(shape->traits & IS_DECLARATION);
    shape->is_wanted = shape->kind == ENTRY_VARIABLE ? shape->traits & HAS_VALUE
                       : shape->kind >= ENTRY_CLASS  ? is_defined || shape->has_children
                                                     : is_defined && shape->kind != ENTRY_OTHER;
}

static bool have_same_shapes(const DwarfUnit *a, const DwarfUnit *b)
{
    return a->abbreviations == b->abbreviations && a->version == b->version &&
           a->offset_size == b->offset_size && a->address_size == b->address_size;
}

static bool read_shapes(NameScanner *scanner, Unit *unit)
{
    // After LLVM's LTO, thousands of units share one table.
    if (unit != scanner->units.items && have_same_shapes(&unit[-1].unit, &unit->unit)) {
        unit->first_shape = unit[-1].first_shape;
        unit->shape_count = unit[-1].shape_count;
        return true;
    }
    Reader reader = dwarf_cursor(unit->unit.data, DWARF_ABBREV, unit->unit.abbreviations).reader;
    size_t left = reader.left;
    unit->first_shape = scanner->shapes.count;
    for (uint64_t code; (code = read_uleb128(&reader));) {
        Shape shape = {code, scanner->steps.count, (uint8_t)kind_of_tag(read_uleb128(&reader))};
        shape.has_children = read_uint(&reader, 1);
        add_steps(scanner, &unit->unit, &reader, &shape);
        VEC_PUSH(scanner->arena, &scanner->shapes, shape);
    }
    unit->shape_count = scanner->shapes.count - unit->first_shape;
    scanner->allowance -= (int64_t)(unit->shape_count * sizeof(Shape) + (left - reader.left) * sizeof(Step));
    return !reader.overrun && scanner->allowance >= 0;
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
    const Step *steps = scanner->steps.items + entry.shape->first_step;
    const FieldPlace *places = entry.shape->places;
    for (uint32_t i = 0;; i++) {
        const uint8_t *run = reader_skip(reader, steps[i].size);
        if (UNLIKELY(!run))
            return (Entry){0};
#pragma GCC unroll 3
        for (FieldId field = 0; field < FIELDS; field++)
            entry.fields[field] = places[field].step == i ? run + places[field].offset : entry.fields[field];
        if (LIKELY(!steps[i].form))
            return entry;
        if (steps[i].form == DW_FORM_exprloc)
            reader_skip(reader, read_uleb128(reader));
        else
            *reader = pass_unusual_form(unit, *reader, steps[i].form);
    }
}

static bool has_field(const Entry *entry, FieldId field)
{
    return entry->shape->places[field].form != 0;
}

static DwarfAttribute read_field(const Unit *unit, const uint8_t *place, uint16_t form)
{
    const DwarfData *data = unit->unit.data;
    DwarfAttribute attribute = {.form = form};
    // The commonest two.
    if (attribute.form == DW_FORM_ref4 || (attribute.form == DW_FORM_strp && unit->unit.offset_size == 4)) {
        attribute.value = load_uint(place, 4, data->big_endian);
        if (attribute.form == DW_FORM_strp && data->relocate)
            attribute.value =
                data->relocate(data->context, DWARF_INFO, offset_of(unit, place), attribute.value);
        return attribute;
    }
    DwarfCursor cursor = dwarf_cursor(data, DWARF_INFO, offset_of(unit, place));
    dwarf_read_form(&cursor, &unit->unit, &attribute);
    return attribute;
}

// ---- Names ----

static uint32_t prefix_of(const NameScanner *scanner, uint32_t scope)
{
    return scope == NO_SCOPE ? 0 : scanner->scopes.items[scope].prefix;
}

static Memo *memo_for(const NameScanner *scanner, const Naming *naming)
{
    uint64_t key = (uint64_t)naming->prefix << 32 | naming->string;
    return &scanner->memos[key * 0x9e3779b97f4a7c15 >> 40 & scanner->memo_mask];
}

// Appends the name to the scanner's text, and returns its size. That is 0 if there is none.
static uint32_t spell_name(NameScanner *scanner, const Naming *naming, EntryKind kind)
{
    if (scanner->allowance < 0)
        return 0;
    TextBuffer *text = &scanner->text;
    const char *own = dwarf_string(&naming->unit->unit, DWARF_INFO, &naming->attribute);
    if (!own && kind != ENTRY_NAMESPACE)
        return 0;
    own = own ? own : "(anonymous namespace)";
    uint32_t start = text->count;
    if (naming->prefix) {
        Bytes outer = index_name_text(scanner->source, naming->prefix);
        text_append(scanner->arena, text, outer.data, outer.size);
        text_append(scanner->arena, text, "::", strlen("::"));
    }
    text_append(scanner->arena, text, own, strlen(own));
    scanner->allowance -= text->count - start;
    return text->count - start;
}

// GDB looks in the block that the kind says. Only in C++ are classes and enumerators global.
static uint8_t symbol_kind(const Unit *unit, EntryKind kind, uint8_t traits)
{
    uint8_t unless_cxx = unit->is_cxx ? 0 : GDB_SYMBOL_STATIC;
    uint8_t unless_external = traits & IS_EXTERNAL ? 0 : GDB_SYMBOL_STATIC;
    switch (kind) {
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
    uint32_t index = 0;
    BISECT(index, scanner->scopes.count, scopes[index].start < offset);
    uint32_t scope = index - 1;
    while (scope != NO_SCOPE && scopes[scope].end <= offset)
        scope = scopes[scope].parent;
    return scope;
}

// The scope is that of the last of the entry's origins, and the name is the first on the way there.
static void start_naming(const NameScanner *scanner, const Candidate *candidate, Naming *naming)
{
    const Unit *unit = candidate->unit;
    Entry entry = candidate->entry;
    uint32_t scope = candidate->scope;
    *naming = (Naming){unit};
    for (unsigned links = 0; links < LONGEST_CHAIN_OF_ORIGINS; links++) {
        naming->traits |= entry.shape->traits;
        if (!naming->field && has_field(&entry, FIELD_NAME)) {
            naming->unit = unit;
            naming->field = entry.fields[FIELD_NAME];
            naming->form = entry.shape->places[FIELD_NAME].form;
        }
        if (!has_field(&entry, FIELD_ORIGIN))
            break;
        DwarfAttribute reference =
            read_field(unit, entry.fields[FIELD_ORIGIN], entry.shape->places[FIELD_ORIGIN].form);
        uint64_t offset;
        if (!dwarf_reference(&unit->unit, &reference, &offset) || !(unit = unit_holding(scanner, offset)))
            break;
        Reader reader = reader_at(unit, offset);
        entry = read_entry(scanner, unit, &reader);
        if (!entry.shape)
            break;
        scope = scope_holding(scanner, offset);
    }
    naming->prefix = prefix_of(scanner, scope);
}

static StringField string_field(const Naming *naming)
{
    const DwarfUnit *unit = &naming->unit->unit;
    if (unit->offset_size == 4 && naming->form == DW_FORM_strp)
        return (StringField){offset_of(naming->unit, naming->field), DWARF_INFO};
    if (unit->offset_size == 4 && (naming->form == DW_FORM_strx1 || naming->form == DW_FORM_strx2)) {
        uint64_t index =
            load_uint(naming->field, naming->form == DW_FORM_strx1 ? 1 : 2, unit->data->big_endian);
        return (StringField){unit->str_offsets_base + 4 * index, DWARF_STR_OFFSETS};
    }
    return (StringField){0, DWARF_SECTION_COUNT};
}

static void spell_new_names(NameScanner *scanner, const Candidate *candidates, Naming *namings,
                            const uint32_t *unknown, uint32_t count)
{
    InternKey *keys = scanner->keys;
    uint32_t numbers[INTERN_BATCH];
    scanner->text.count = 0;
    VEC_RESERVE(scanner->arena, &scanner->text, 1);
    for (uint32_t i = 0; i < count; i++) {
        Naming *naming = &namings[unknown[i]];
        Bytes strings = naming->unit->unit.data->sections[DWARF_STR];
        if (naming->field)
            naming->attribute = read_field(naming->unit, naming->field, naming->form);
        if (naming->form == DW_FORM_strp && naming->attribute.value < strings.size)
            __builtin_prefetch(strings.data + naming->attribute.value);
    }
    for (uint32_t i = 0; i < count; i++)
        keys[i].size = spell_name(scanner, &namings[unknown[i]], candidates[unknown[i]].entry.shape->kind);
    for (uint32_t i = 0, start = 0; i < count; start += keys[i++].size)
        keys[i].bytes = scanner->text.items + start;
    index_names(scanner->source, keys, count, numbers);
    for (uint32_t i = 0; i < count; i++) {
        Naming *naming = &namings[unknown[i]];
        naming->name = keys[i].size ? numbers[i] : 0;
        if (naming->name && naming->string)
            *memo_for(scanner, naming) = (Memo){naming->prefix, naming->string, naming->name};
    }
}

// Lists those of up to INTERN_BATCH candidates that are definitions. Each step misses the cache, so it is
// taken for all of them before the next.
static void name_candidates(NameScanner *scanner, const Candidate *candidates, uint32_t count,
                            Naming *namings)
{
    uint32_t strings[INTERN_BATCH], unknown[INTERN_BATCH], unknown_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        start_naming(scanner, &candidates[i], &namings[i]);
        scanner->fields[i] = string_field(&namings[i]);
    }
    scanner->identify(candidates->unit->unit.data->context, scanner->fields, count, strings);
    for (uint32_t i = 0; i < count; i++) {
        namings[i].string = strings[i];
        __builtin_prefetch(memo_for(scanner, &namings[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        Naming *naming = &namings[i];
        const Memo *memo = memo_for(scanner, naming);
        if (naming->string && memo->string == naming->string && memo->prefix == naming->prefix)
            naming->name = memo->name;
        else if (naming->field || candidates[i].entry.shape->kind == ENTRY_NAMESPACE)
            unknown[unknown_count++] = i;
    }
    if (unknown_count)
        spell_new_names(scanner, candidates, namings, unknown, unknown_count);
    for (uint32_t i = 0; i < count; i++) {
        const Shape *shape = candidates[i].entry.shape;
        if (namings[i].name && (shape->kind == ENTRY_VARIABLE || !(shape->traits & IS_DECLARATION)))
            index_add_symbol(scanner->source, namings[i].name,
                             symbol_kind(candidates[i].unit, shape->kind, namings[i].traits),
                             candidates[i].unit->index);
    }
}

// Returns the prefix of its children's names.
static uint32_t name_scope(NameScanner *scanner, const Candidate *candidate)
{
    Naming naming;
    name_candidates(scanner, candidate, 1, &naming);
    bool is_open = candidate->entry.shape->kind == ENTRY_ENUMERATION && !(naming.traits & IS_ENUM_CLASS);
    return naming.name && candidate->unit->qualifies_names && !is_open ? naming.name : naming.prefix;
}

// ---- Scanning ----

static bool scan_unit(NameScanner *scanner, const Unit *unit)
{
    Reader reader = reader_at(unit, unit->unit.first_entry);
    read_entry(scanner, unit, &reader);
    uint32_t scope = NO_SCOPE;
    uint64_t levels_to_skip = 0;
    while (reader.left) {
        __builtin_prefetch(reader.next + min_u64(reader.left, PREFETCH_DISTANCE));
        uint64_t offset = unit->unit.end - reader.left;
        Entry entry = read_entry(scanner, unit, &reader);
        const Shape *shape = entry.shape;
        if (!shape) {
            if (levels_to_skip) {
                levels_to_skip--;
            } else if (scope != NO_SCOPE) {
                scanner->scopes.items[scope].end = offset;
                scope = scanner->scopes.items[scope].parent;
            }
            continue;
        }
        if (shape->is_wanted && !levels_to_skip) {
            VEC_RESERVE(scanner->arena, &scanner->candidates, 1);
            Candidate *candidate = &scanner->candidates.items[scanner->candidates.count];
            *candidate =
                (Candidate){unit, {shape, {entry.fields[FIELD_NAME], entry.fields[FIELD_ORIGIN]}}, scope};
            if (shape->kind >= ENTRY_CLASS && shape->has_children) {
                uint32_t prefix = name_scope(scanner, candidate);
                VEC_PUSH(scanner->arena, &scanner->scopes, (Scope){offset, unit->unit.end, prefix, scope});
                scope = scanner->scopes.count - 1;
                continue;
            }
            scanner->candidates.count++;
        }
        if (!shape->has_children)
            continue;
        uint64_t sibling = has_field(&entry, FIELD_SIBLING)
                               ? load_uint(entry.fields[FIELD_SIBLING], 4, reader.big_endian)
                               : 0;
        uint64_t distance = unit->unit.offset + sibling - (unit->unit.end - reader.left);
        if (distance <= reader.left)
            reader_skip(&reader, distance);
        else
            levels_to_skip++;
    }
    return !reader.overrun;
}

bool name_scanner_run(NameScanner *scanner, IndexSource *source)
{
    if (!scanner->units.count)
        return true;
    const Bytes *sections = scanner->units.items[0].unit.data->sections;
    scanner->allowance =
        LARGEST_EXPANSION *
        (int64_t)(sections[DWARF_INFO].size + sections[DWARF_ABBREV].size + sections[DWARF_STR].size);
    scanner->source = source;
    scanner->shapes.count = scanner->steps.count = scanner->scopes.count = scanner->candidates.count = 0;
    bool is_sound = true;
    VEC_EACH (unit, &scanner->units)
        is_sound = is_sound && read_shapes(scanner, unit);
    VEC_EACH (unit, &scanner->units)
        is_sound = is_sound && scan_unit(scanner, unit);
    Naming namings[INTERN_BATCH];
    for (uint64_t first = 0; first < scanner->candidates.count; first += INTERN_BATCH)
        name_candidates(scanner, scanner->candidates.items + first,
                        (uint32_t)min_u64(INTERN_BATCH, scanner->candidates.count - first), namings);
    scanner->units.count = 0;
    return is_sound && scanner->allowance >= 0;
}
