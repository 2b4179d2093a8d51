#include "macho/objc/metadata.h"

#define ATOMS_AT_A_TIME 128

Atom *objc_new_atom(Objc *objc, AtomSource *source, const void *data, uint32_t size, uint32_t reloc_count)
{
    if (!source->section || source->section->atom_count == ATOMS_AT_A_TIME) {
        source->section = macho_add_section(objc->link, source->segment_name, source->name, source->flags,
                                            source->align_log2, ATOMS_AT_A_TIME);
        source->section->atom_count = 0;
        source->section->role = (uint8_t)source->role;
    }
    Atom *atom = &source->section->atoms[source->section->atom_count++];
    atom->data = data;
    atom->size = size;
    atom->relocs = NEW_ARRAY(objc->arena, MachoReloc, reloc_count);
    atom->reloc_count = reloc_count;
    objc_release(atom);
    return atom;
}

MachoReloc *objc_pointer_at(const Atom *atom, uint32_t offset)
{
    for (uint32_t i = 0; atom && i < atom->reloc_count && atom->relocs[i].offset <= offset; i++)
        if (atom->relocs[i].offset == offset && ref_is_pointer(atom->relocs[i].kind))
            return &atom->relocs[i];
    return NULL;
}

Atom *objc_follow(const MachoReloc *pointer, uint32_t size)
{
    if (!pointer || !(pointer->to_atom || symbol_is_direct(pointer->symbol)))
        return NULL;
    int64_t offset;
    Atom *atom = reloc_target(pointer, &offset);
    return atom && !offset && atom->data && atom->size >= size ? atom : NULL;
}

// Swift marks its classes in the low bits of this pointer, so theirs do not point at an atom's start.
Atom *objc_class_data(const Atom *class)
{
    return objc_follow(objc_pointer_at(class, CLASS_DATA), DATA_SIZE);
}

Atom *objc_list_at(const Atom *record, uint32_t field, ListKind kind)
{
    Atom *list = objc_follow(objc_pointer_at(record, field), LIST_HEADER_SIZE);
    if (!list || (list->section->file != record->section->file && list->section->header))
        return NULL;
    uint64_t length = objc_list_length(list, kind), size = LIST_HEADER_SIZE + length * kind;
    uint64_t header = kind == PROTOCOL_LIST ? length : length << 32 | kind;
    // A null may end a list of protocols.
    bool is_whole = list->size == size || (kind == PROTOCOL_LIST && list->size == size + 8);
    if (!is_whole || list->reloc_count != length * kind / 8 || load_uint(list->data, 8, false) != header)
        return NULL;
    for (uint32_t i = 0; i < list->reloc_count; i++)
        if (list->relocs[i].offset != LIST_HEADER_SIZE + 8 * i || !ref_is_pointer(list->relocs[i].kind))
            return NULL;
    return list;
}

const char *objc_string(const MachoReloc *pointer)
{
    const Atom *atom = objc_follow(pointer, 1);
    return atom && !atom->data[atom->size - 1] ? (const char *)atom->data : NULL;
}

Atom **objc_selector_slot(Objc *objc, const char *name)
{
    VEC_EACH (reference, &objc->selector_references) {
        const char *known = objc_string(objc_pointer_at(*reference, 0));
        void **slot = known ? name_map_at(objc->arena, &objc->selectors, known, strlen(known)) : NULL;
        if (slot && !*slot)
            *slot = *reference;
    }
    objc->selector_references.count = 0;
    return (Atom **)name_map_at(objc->arena, &objc->selectors, name, strlen(name));
}

Atom *objc_new_selector_reference(Objc *objc, MachoReloc name)
{
    static const uint8_t null[8];
    Atom *reference = objc_new_atom(objc, &objc->new_references, null, sizeof null, 1);
    *reference->relocs = name;
    reference->relocs->offset = 0;
    return reference;
}
