// The records of the Objective-C 2 runtime as atoms, and the means to edit them and make more.
//
// Records are found from the lists of classes and categories, never by name. One that is not laid out as
// compilers do it is left alone, which is always correct.
#pragma once

#include "macho/objc/objc.h"

// The offsets of pointers in records.
enum { CLASS_ISA = 0, CLASS_DATA = 32 };
enum { DATA_METHODS = 32, DATA_PROTOCOLS = 40, DATA_PROPERTIES = 64, DATA_SIZE = 72 };
enum {
    CATEGORY_CLASS = 8,
    CATEGORY_METHODS = 16,
    CATEGORY_CLASS_METHODS = 24,
    CATEGORY_PROTOCOLS = 32,
    CATEGORY_PROPERTIES = 40,
    CATEGORY_CLASS_PROPERTIES = 48,
};

// Each kind of list is known by the size of its entries, which are all pointers. A list of protocols starts
// with a count of 64 bits; the others with the entries' size and a count, of 32 bits each.
typedef enum { PROTOCOL_LIST = 8, PROPERTY_LIST = 16, METHOD_LIST = 24 } ListKind;
#define LIST_HEADER_SIZE 8

// An output section that atoms are added to one by one.
typedef struct {
    const char *segment_name, *name;
    uint32_t flags, align_log2;
    SectionRole role;
    MachoSection *section;
} AtomSource;

typedef struct {
    MachoLink *link;
    Arena *arena;
    // The entries of __objc_classlist, __objc_catlist, __objc_nlcatlist and __objc_selrefs.
    AtomList classes, categories, eager_categories, selector_references;
    NameMap selectors; // references by name; filled on first use
    AtomSource new_references, new_lists;
} Objc;

Atom *objc_new_atom(Objc *objc, AtomSource *source, const void *data, uint32_t size, uint32_t reloc_count);

// Gives an atom up: it stays only if something still refers to it.
static inline void objc_release(Atom *atom)
{
    atom_change_flags(atom, 0, ATOM_LIVE | ATOM_ROOT);
}

// Null if the atom is, or if it has no pointer there.
MachoReloc *objc_pointer_at(const Atom *atom, uint32_t offset);
// The atom at whose start a pointer points, if it has `size` bytes and dyld cannot replace it. Otherwise
// null.
Atom *objc_follow(const MachoReloc *pointer, uint32_t size);
// The read-only part of a class or a metaclass, or null. Swift's classes have none that may be edited.
Atom *objc_class_data(const Atom *class);

// The list that a record's field points at. Null unless the atom is exactly a list of that kind.
Atom *objc_list_at(const Atom *record, uint32_t field, ListKind kind);

static inline uint32_t objc_list_length(const Atom *list, ListKind kind)
{
    return list->reloc_count / (kind / 8);
}

// The string that a pointer points at, or null.
const char *objc_string(const MachoReloc *pointer);
// The place of the reference to a selector, which is null if there is none yet.
Atom **objc_selector_slot(Objc *objc, const char *name);
// Makes a reference, which the runtime will point at its own copy of the name.
Atom *objc_new_selector_reference(Objc *objc, MachoReloc name);

void objc_merge_categories(Objc *objc);
void objc_make_lists_relative(Objc *objc);
void objc_add_stubs(Objc *objc);
