#include "elf/arch/machine.h"

#include "base/leb128.h"
#include "base/reader.h"
#include "elf/input/elf_file.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/record_buffer.h"

#define FORMAT_VERSION 'A'

enum { TAG_FILE = 1, TAG_COMPATIBILITY = 32 };

static bool holds_text(const AttributeScheme *scheme, uint64_t tag)
{
    return (tag < 32 ? scheme->low_text_tags >> tag : tag) & 1;
}

static bool read_pairs(const AttributeScheme *scheme, Reader reader, Attributes *attributes)
{
    while (reader.left) {
        uint64_t tag = read_uleb128(&reader), number = holds_text(scheme, tag) ? 0 : read_uleb128(&reader);
        const char *text = holds_text(scheme, tag) || tag == TAG_COMPATIBILITY ? read_text(&reader) : NULL;
        if (tag < ATTRIBUTE_TAGS) {
            attributes->numbers[tag] = number;
            attributes->texts[tag] = text;
        }
    }
    return !reader.overrun;
}

// A part's length counts itself, and the `before` bytes that precede it.
static Reader take_part(Reader *reader, unsigned before)
{
    uint64_t size = read_uint(reader, 4) - 4 - before;
    const uint8_t *start = reader_skip(reader, size);
    return reader_over((Bytes){start, start ? size : 0}, reader->big_endian);
}

// Other vendors' parts, and those about single sections or symbols, are passed over.
static bool read_attributes(const AttributeScheme *scheme, Reader reader, Attributes *attributes)
{
    if (reader.left && read_uint(&reader, 1) != FORMAT_VERSION)
        return false;
    while (reader.left) {
        Reader vendor = take_part(&reader, 0);
        bool is_ours = same_text(read_text(&vendor), scheme->vendor);
        while (is_ours && vendor.left) {
            uint64_t scope = read_uint(&vendor, 1);
            Reader pairs = take_part(&vendor, 1);
            if (scope == TAG_FILE && !read_pairs(scheme, pairs, attributes))
                return false;
        }
        if (vendor.overrun)
            return false;
    }
    return !reader.overrun;
}

void merge_agreed_bits(Link *link, const InputFile *file, const Attributes *own, unsigned tag, uint64_t mask,
                       const char *meaning)
{
    Attributes *merged = &link->machine->attributes;
    uint64_t value = own->numbers[tag] & mask, known = merged->numbers[tag] & mask;
    if (value && known && value != known) {
        report_incompatible(link, file, merged->sources[tag], meaning);
    } else if (value && !known) {
        merged->numbers[tag] |= value;
        merged->sources[tag] = file;
    }
}

static void merge_tag(Link *link, const InputFile *file, const Attributes *own, unsigned tag, bool is_first)
{
    const AttributeRule *rule = &link->target->attributes->rules[tag];
    Attributes *merged = &link->machine->attributes;
    uint64_t *number = &merged->numbers[tag], value = own->numbers[tag];
    switch ((AttributeMerging)rule->merging) {
    case MERGE_FIRST:
        *number = *number ? *number : value;
        merged->texts[tag] = merged->texts[tag] ? merged->texts[tag] : own->texts[tag];
        break;
    case MERGE_GREATEST:
        *number = max_u64(*number, value);
        break;
    case MERGE_LEAST:
        *number = is_first ? value : min_u64(*number, value);
        break;
    case MERGE_BITS:
        *number |= value;
        break;
    case MERGE_AGREED:
        merge_agreed_bits(link, file, own, tag, UINT64_MAX, rule->meaning);
        break;
    case MERGE_DROP:
    case MERGE_BY_HOOK:
        break;
    }
}

static void write_attributes(Link *link)
{
    const AttributeScheme *scheme = link->target->attributes;
    const Attributes *merged = &link->machine->attributes;
    RecordBuffer pairs = {link}, out = {link};
    for (unsigned tag = 0; tag < ATTRIBUTE_TAGS; tag++) {
        if (merged->texts[tag] || merged->numbers[tag])
            append_uleb128(link->arena, &pairs.bytes, tag);
        if (merged->texts[tag])
            text_append(link->arena, &pairs.bytes, merged->texts[tag], strlen(merged->texts[tag]) + 1);
        else if (merged->numbers[tag])
            append_uleb128(link->arena, &pairs.bytes, merged->numbers[tag]);
    }
    if (!pairs.bytes.count)
        return;
    size_t vendor_size = strlen(scheme->vendor) + 1, file_size = 5 + (size_t)pairs.bytes.count;
    record_put(&out, FORMAT_VERSION, 1);
    record_put(&out, 4 + vendor_size + file_size, 4);
    text_append(link->arena, &out.bytes, scheme->vendor, vendor_size);
    record_put(&out, TAG_FILE, 1);
    record_put(&out, file_size, 4);
    text_append(link->arena, &out.bytes, pairs.bytes.items, pairs.bytes.count);
    synthetic_use(link, SYNTHETIC_ATTRIBUTES, out.bytes.count, out.bytes.items);
}

void merge_attributes(Link *link)
{
    const AttributeScheme *scheme = link->target->attributes;
    Bytes previous = {0}, section;
    VEC_EACH (entry, &link->objects) {
        const InputFile *file = *entry;
        if (!file->attributes_header || !scheme->rules ||
            !elf_section_bytes(link->worker, file, file->attributes_header, &section) ||
            (previous.data && section.size == previous.size &&
             memcmp(section.data, previous.data, section.size) == 0))
            continue;
        Attributes own = {0};
        if (!read_attributes(scheme, reader_over(section, link->form.big_endian), &own)) {
            file_error(link->worker, file, "damaged: %s cannot be read", scheme->section_name);
            continue;
        }
        if (scheme->merge)
            scheme->merge(link, file, &own, &link->machine->attributes);
        for (unsigned tag = 0; tag < ATTRIBUTE_TAGS; tag++)
            merge_tag(link, file, &own, tag, !previous.data);
        previous = section;
    }
    if (previous.data)
        write_attributes(link);
}
