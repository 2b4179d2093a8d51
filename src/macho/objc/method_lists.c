// Relative method lists. A method's three pointers become offsets of 32 bits, so that the list needs no
// fixups and can be read-only. The first leads to a reference to the selector, not to its name.
#include "macho/objc/metadata.h"

#define RELATIVE_METHOD_SIZE 12
#define IS_RELATIVE 0x80000000U

// An offset cannot lead to what dyld binds.
static bool can_be_relative(const Atom *list)
{
    for (uint32_t i = 0; i < list->reloc_count; i++) {
        const MachoReloc *pointer = &list->relocs[i];
        if (i % 3 ? !pointer->to_atom && !symbol_is_direct(pointer->symbol) : !objc_string(pointer))
            return false;
    }
    return true;
}

static void convert_list(Objc *objc, AtomSource *source, const Atom *record, uint32_t field)
{
    Atom *list = objc_list_at(record, field, METHOD_LIST);
    if (!list || !can_be_relative(list))
        return;
    uint32_t length = objc_list_length(list, METHOD_LIST),
             size = LIST_HEADER_SIZE + length * RELATIVE_METHOD_SIZE;
    uint8_t *data = arena_alloc(objc->arena, size, 4);
    store_le32(data, IS_RELATIVE | RELATIVE_METHOD_SIZE);
    store_le32(data + 4, length);
    Atom *relative = objc_new_atom(objc, source, data, size, list->reloc_count);
    for (uint32_t i = 0; i < list->reloc_count; i++) {
        MachoReloc *offset = &relative->relocs[i];
        *offset = list->relocs[i];
        if (i % 3 == 0) {
            Atom **reference = objc_selector_slot(objc, objc_string(offset));
            if (!*reference)
                *reference = objc_new_selector_reference(objc, *offset);
            *offset = (MachoReloc){.to_atom = true, .atom = *reference};
        }
        offset->offset = LIST_HEADER_SIZE + 4 * i;
        offset->kind = REF_PC32;
    }
    objc_release(list);
    list->replacement = relative;
}

void objc_make_lists_relative(Objc *objc)
{
    AtomSource source = {"__TEXT", "__objc_methlist", S_REGULAR, 3};
    VEC_EACH (entry, &objc->classes) {
        const Atom *class = objc_follow(objc_pointer_at(*entry, 0), CLASS_DATA + 8);
        const Atom *metaclass = objc_follow(objc_pointer_at(class, CLASS_ISA), CLASS_DATA + 8);
        convert_list(objc, &source, objc_class_data(class), DATA_METHODS);
        convert_list(objc, &source, objc_class_data(metaclass), DATA_METHODS);
    }
    VEC_EACH (entry, &objc->categories) {
        const Atom *category = atom_is_live(*entry) ? objc_follow(objc_pointer_at(*entry, 0), 0) : NULL;
        convert_list(objc, &source, category, CATEGORY_METHODS);
        convert_list(objc, &source, category, CATEGORY_CLASS_METHODS);
    }
}
