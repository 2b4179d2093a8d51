// Doing the runtime's attaching of categories at link time: a class's categories are merged into it, or into
// the first of them if the class is in another image.
//
// A later category's method overrides an earlier one's, and the runtime takes the first match in a list. So
// lists are joined from the last category back to the class, and merging stops at the first category that
// must stay.
#include "macho/objc/metadata.h"

static const struct {
    uint32_t in_category, in_class;
    ListKind kind;
    bool is_of_metaclass;
    const char *name;
} fields[] = {
    {CATEGORY_METHODS, DATA_METHODS, METHOD_LIST, false, "__OBJC_$_INSTANCE_METHODS_"},
    {CATEGORY_CLASS_METHODS, DATA_METHODS, METHOD_LIST, true, "__OBJC_$_CLASS_METHODS_"},
    {CATEGORY_PROTOCOLS, DATA_PROTOCOLS, PROTOCOL_LIST, false, "__OBJC_CLASS_PROTOCOLS_$_"},
    {CATEGORY_PROPERTIES, DATA_PROPERTIES, PROPERTY_LIST, false, "__OBJC_$_PROP_LIST_"},
    {CATEGORY_CLASS_PROPERTIES, DATA_PROPERTIES, PROPERTY_LIST, true, "__OBJC_$_CLASS_PROP_LIST_"},
};

typedef struct {
    const MachoReloc *class;
    AtomList entries; // of __objc_catlist
    bool is_closed;
} Group;

// A field of a record that points at a list, or is null.
typedef struct {
    Atom *record;
    uint32_t offset;
} Field;

static Atom *category_of(const Atom *entry)
{
    return objc_follow(objc_pointer_at(entry, 0), CATEGORY_CLASS + 8);
}

static bool is_mergeable(Field field, ListKind kind)
{
    return field.record && field.record->size >= field.offset + 8 &&
           (!objc_pointer_at(field.record, field.offset) || objc_list_at(field.record, field.offset, kind));
}

// Takes the target and the signing of `pointer`.
static void set_pointer(Objc *objc, Field field, MachoReloc pointer)
{
    Atom *record = field.record;
    MachoReloc *place = objc_pointer_at(record, field.offset);
    if (!place) {
        MachoReloc *relocs = NEW_ARRAY(objc->arena, MachoReloc, record->reloc_count + 1);
        place = relocs;
        for (uint32_t i = 0; i < record->reloc_count; i++) {
            bool is_before = record->relocs[i].offset < field.offset;
            relocs[i + !is_before] = record->relocs[i];
            place += is_before;
        }
        record->relocs = relocs;
        record->reloc_count++;
    }
    *place = pointer;
    place->offset = field.offset;
}

// Leaves in the last field a list of all the fields' entries. Returns it, if it is a new one.
static Atom *join_lists(Objc *objc, const Field *parts, uint32_t count, ListKind kind)
{
    uint32_t pointers = 0, lists = 0;
    MachoReloc pointer = {0};
    for (const Field *part = parts; part < parts + count; part++) {
        const Atom *list = objc_list_at(part->record, part->offset, kind);
        if (list) {
            pointer = *objc_pointer_at(part->record, part->offset);
            pointers += list->reloc_count;
            lists++;
        }
    }
    Atom *joined = NULL;
    if (lists > 1) {
        uint32_t size = LIST_HEADER_SIZE + 8 * (pointers + (kind == PROTOCOL_LIST));
        uint64_t length = pointers / (kind / 8);
        uint8_t *data = arena_alloc(objc->arena, size, 8);
        store_uint(data, kind == PROTOCOL_LIST ? length : length << 32 | kind, 8, false);
        joined = objc_new_atom(objc, &objc->new_lists, data, size, pointers);
        uint32_t next = 0;
        for (const Field *part = parts; part < parts + count; part++) {
            Atom *list = objc_list_at(part->record, part->offset, kind);
            for (uint32_t i = 0; list && i < list->reloc_count; i++, next++) {
                joined->relocs[next] = list->relocs[i];
                joined->relocs[next].offset = LIST_HEADER_SIZE + 8 * next;
            }
            if (list)
                objc_release(list);
        }
        pointer.to_atom = true;
        pointer.atom = joined;
        pointer.addend = 0;
    }
    if (lists)
        set_pointer(objc, parts[count - 1], pointer);
    return joined;
}

// "Class(First|Second)".
static const char *group_name(Objc *objc, const Group *group)
{
    static const char prefix[] = "_OBJC_CLASS_$_";
    const char *class = group->class->to_atom ? "" : group->class->symbol->name;
    TextBuffer text = {0};
    text_format(objc->arena, &text, "%s", starts_with(class, prefix) ? class + strlen(prefix) : class);
    VEC_EACH (entry, &group->entries) {
        const char *name = objc_string(objc_pointer_at(category_of(*entry), 0));
        text_format(objc->arena, &text, "%c%s", entry == group->entries.items ? '(' : '|', name ? name : "");
    }
    text_append(objc->arena, &text, ")", 1);
    return text.items;
}

static void merge_group(Objc *objc, const Group *group)
{
    const Atom *class = objc_follow(group->class, CLASS_DATA + 8);
    Atom *data[] = {objc_class_data(class),
                    objc_class_data(objc_follow(objc_pointer_at(class, CLASS_ISA), CLASS_DATA + 8))};
    bool has_class = true;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        has_class &=
            is_mergeable((Field){data[fields[i].is_of_metaclass], fields[i].in_class}, fields[i].kind);
    uint32_t count = group->entries.count;
    if (count + has_class < 2)
        return;

    const char *name = group_name(objc, group);
    Field *parts = NEW_ARRAY(objc->arena, Field, count + 1);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        for (uint32_t j = 0; j < count; j++)
            parts[j] = (Field){category_of(group->entries.items[count - 1 - j]), fields[i].in_category};
        parts[count] = (Field){data[fields[i].is_of_metaclass], fields[i].in_class};
        Atom *joined = join_lists(objc, parts, count + has_class, fields[i].kind);
        if (joined)
            macho_add_local_symbol(objc->link, arena_format(objc->arena, "%s%s", fields[i].name, name),
                                   joined, 0);
    }
    // A metaclass has its class's protocols.
    const MachoReloc *protocols = has_class ? objc_pointer_at(data[0], DATA_PROTOCOLS) : NULL;
    if (protocols)
        set_pointer(objc, (Field){data[1], DATA_PROTOCOLS}, *protocols);
    for (uint32_t i = !has_class; i < count; i++) {
        objc_release(category_of(group->entries.items[i]));
        objc_release(group->entries.items[i]);
    }
}

// The place of what a map has for a pointer's target.
static void **target_slot(Arena *arena, NameMap *map, const MachoReloc *pointer)
{
    int64_t offset;
    const Atom *atom = reloc_target(pointer, &offset);
    uint64_t *key = NEW_ARRAY(arena, uint64_t, 2);
    key[0] = atom ? (uintptr_t)atom : (uintptr_t)pointer->symbol;
    key[1] = (uint64_t)offset;
    return name_map_at(arena, map, key, 2 * sizeof *key);
}

void objc_merge_categories(Objc *objc)
{
    Arena *arena = objc->arena;
    // The runtime finds a category's +load only in the category itself.
    NameMap staying = {0}, by_class = {0};
    VEC_EACH (entry, &objc->eager_categories)
        if (objc_pointer_at(*entry, 0))
            *target_slot(arena, &staying, objc_pointer_at(*entry, 0)) = *entry;

    VEC(Group *) groups = {0};
    VEC_EACH (entry, &objc->categories) {
        Atom *category = category_of(*entry);
        const MachoReloc *class = objc_pointer_at(category, CATEGORY_CLASS);
        // It might override any other.
        if (!class)
            break;
        void **slot = target_slot(arena, &by_class, class);
        if (!*slot) {
            *slot = NEW(arena, Group);
            VEC_PUSH(arena, &groups, *slot);
        }
        Group *group = *slot;
        group->class = class;
        void **stays = target_slot(arena, &staying, objc_pointer_at(*entry, 0));
        group->is_closed |= *stays != NULL;
        *stays = *entry;
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            group->is_closed |= !is_mergeable((Field){category, fields[i].in_category}, fields[i].kind);
        if (!group->is_closed)
            VEC_PUSH(arena, &group->entries, *entry);
    }
    VEC_EACH (group, &groups)
        merge_group(objc, *group);
}
