// RISC-V's build attributes. The output's instruction set is the union of the inputs'.
#include "elf/arch/riscv/riscv.h"

#include "base/sort.h"

#include <stdlib.h>

enum { TAG_STACK_ALIGNMENT = 4, TAG_ARCHITECTURE, TAG_UNALIGNED_ACCESS, TAG_ATOMICS = 14 };
// The mapping of atomics that suits code with either of the other two.
enum { ATOMICS_FOR_BOTH = 2 };

#define BASE_LENGTH 4 // of "rv64"
#define MOST_EXTENSIONS 1024

// As in "zicsr2p0".
typedef struct {
    const char *text;
    size_t name_length, length;
} Extension;

typedef VEC(Extension) ExtensionList;

static size_t without_digits(const char *text, size_t length)
{
    while (length && text[length - 1] >= '0' && text[length - 1] <= '9')
        length--;
    return length;
}

static void split_extensions(Arena *arena, const char *text, ExtensionList *list)
{
    for (text += strnlen(text, BASE_LENGTH); *text && list->count < MOST_EXTENSIONS; text += *text == '_') {
        size_t length = strcspn(text, "_"), minor = without_digits(text, length);
        bool has_version = minor > 2 && minor < length && text[minor - 1] == 'p';
        if (length)
            VEC_PUSH(arena, list,
                     (Extension){text, has_version ? without_digits(text, minor - 1) : length, length});
        text += length;
    }
}

// Single letters, then Z extensions by the letter that they belong to, then S and X.
static uint64_t canonical_rank(const Extension *extension)
{
    static const char letters[] = "iemafdqlcbkjtpvnh";
    const char *text = extension->text;
    uint64_t group = extension->name_length == 1 ? 0 : text[0] == 'z' ? 1 : text[0] == 's' ? 2 : 3;
    return group << 8 | (group < 2 ? (uint64_t)(strchrnul(letters, text[group]) - letters) : 0);
}

static int compare_names(const Extension *a, const Extension *b)
{
    int order = compare_u64(canonical_rank(a), canonical_rank(b));
    order = order ? order : memcmp(a->text, b->text, min_u64(a->name_length, b->name_length));
    return order ? order : compare_u64(a->name_length, b->name_length);
}

static uint64_t version_of(const Extension *extension)
{
    char *rest;
    uint64_t major = strtoul(extension->text + extension->name_length, &rest, 10);
    return major << 32 | (*rest == 'p' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0);
}

// The newest version of each comes first.
static int compare_extensions(const void *a, const void *b, const void *context)
{
    (void)context;
    int order = compare_names(a, b);
    return order ? order : compare_u64(version_of(b), version_of(a));
}

static const char *unite_architectures(Arena *arena, const char *a, const char *b)
{
    ExtensionList list = {0};
    split_extensions(arena, a, &list);
    split_extensions(arena, b, &list);
    sort_stable(arena, list.items, list.count, sizeof(Extension), compare_extensions, NULL);
    TextBuffer text = {0};
    text_append(arena, &text, a, strnlen(a, BASE_LENGTH));
    for (uint32_t i = 0; i < list.count; i++)
        if (!i || compare_names(&list.items[i - 1], &list.items[i]) != 0)
            text_format(arena, &text, "%s%.*s", i ? "_" : "", (int)list.items[i].length, list.items[i].text);
    return text.items;
}

static void merge(Link *link, const InputFile *file, const Attributes *own, Attributes *merged)
{
    const char *text = own->texts[TAG_ARCHITECTURE], **known = &merged->texts[TAG_ARCHITECTURE];
    if (text && (!*known || !same_text(text, *known)))
        *known = *known ? unite_architectures(link->arena, *known, text) : text;

    uint64_t atomics = own->numbers[TAG_ATOMICS], *known_atomics = &merged->numbers[TAG_ATOMICS];
    if (atomics && *known_atomics == ATOMICS_FOR_BOTH)
        *known_atomics = 0;
    if (atomics != ATOMICS_FOR_BOTH || !*known_atomics)
        merge_agreed_bits(link, file, own, TAG_ATOMICS, UINT64_MAX, "the ABI of atomics");
}

static const AttributeRule rules[ATTRIBUTE_TAGS] = {
    [TAG_STACK_ALIGNMENT] = {MERGE_AGREED, "the stack's alignment"},
    [TAG_ARCHITECTURE] = {MERGE_BY_HOOK},
    [TAG_UNALIGNED_ACCESS] = {MERGE_BITS},
    [TAG_ATOMICS] = {MERGE_BY_HOOK},
    [TAG_RISCV_X3_USAGE] = {MERGE_AGREED, "the use of register x3"},
};

const AttributeScheme riscv_attributes = {
    SHT_RISCV_ATTRIBUTES, ".riscv.attributes", "riscv", ODD_TAGS, rules, merge};
