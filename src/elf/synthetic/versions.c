#include "elf/synthetic/versions.h"

#include "elf/input/shared.h"
#include "elf/resolve/exports.h"
#include "elf/synthetic/abi_tags.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/record_buffer.h"

// The records are the same in both ELF classes.
#define DEFINITION_SIZE sizeof(Elf64_Verdef)
#define DEFINITION_NAME_SIZE sizeof(Elf64_Verdaux)
#define NEED_SIZE sizeof(Elf64_Verneed)
#define NEEDED_VERSION_SIZE sizeof(Elf64_Vernaux)

static uint32_t hash_of(const char *name)
{
    return sysv_hash((Bytes){(const uint8_t *)name, strlen(name)});
}

static void put_definition(Link *link, RecordBuffer *out, uint32_t index, const char *name,
                           const IndexList *parents, bool is_last)
{
    record_put(out, VER_DEF_CURRENT, 2);
    record_put(out, index == VER_NDX_GLOBAL ? VER_FLG_BASE : 0, 2);
    record_put(out, index, 2);
    record_put(out, 1 + parents->count, 2);
    record_put(out, hash_of(name), 4);
    record_put(out, DEFINITION_SIZE, 4);
    record_put(out, is_last ? 0 : DEFINITION_SIZE + (1 + parents->count) * DEFINITION_NAME_SIZE, 4);
    for (uint32_t i = 0; i <= parents->count; i++) {
        record_put(
            out,
            dynamic_string(link, i ? link->exports->versions->nodes.items[parents->items[i - 1]].name : name),
            4);
        record_put(out, i < parents->count ? DEFINITION_NAME_SIZE : 0, 4);
    }
}

static void build_definitions(Link *link)
{
    const Exports *exports = link->exports;
    const IndexList none = {0};
    uint32_t count = defined_version_count(link);
    if (!count)
        return;
    RecordBuffer out = {link};
    put_definition(link, &out, VER_NDX_GLOBAL, output_base_name(link), &none, false);
    for (uint32_t i = 0; i < count; i++) {
        bool is_default = i < exports->has_default_version;
        put_definition(link, &out, VER_NDX_GLOBAL + 1 + i, defined_version_name(link, i),
                       is_default ? &none
                                  : &exports->versions->nodes.items[i - exports->has_default_version].parents,
                       i + 1 == count);
    }
    link->tables->dynamic_symbols->defined_versions = count + 1;
    synthetic_use(link, SYNTHETIC_VERDEF, out.bytes.count, out.bytes.items);
}

// Marks the versions that the output needs from a library, and returns how many there are.
static uint32_t mark_needed_versions(Link *link, const InputFile *library)
{
    SharedLibrary *shared = library->shared;
    IndexList tags = needed_abi_tags(link, shared);
    uint16_t *marks = shared->output_versions = NEW_ARRAY(link->arena, uint16_t, shared->version_names.count);
    for (uint32_t i = 0; i < library->owned_count; i++) {
        const OwnedSymbol *owned = &library->owned[i];
        uint32_t flags = link->bindings[owned->id].flags;
        if ((flags & IS_IMPORTED) && is_dynamic_symbol(link, flags) &&
            shared_version_name(link, library, owned->index))
            marks[shared_symbol_version(link, library, owned->index) & (VERSION_HIDDEN - 1)] = 1;
    }
    VEC_EACH (index, &tags)
        marks[*index] = 1;
    uint32_t count = 0;
    for (uint32_t i = 0; i < shared->version_names.count; i++)
        count += marks[i];
    return count;
}

static void put_need(Link *link, RecordBuffer *out, const SharedLibrary *shared, uint32_t count,
                     uint32_t *next_index)
{
    record_put(out, VER_NEED_CURRENT, 2);
    record_put(out, count, 2);
    record_put(out, dynamic_string(link, shared->soname), 4);
    record_put(out, NEED_SIZE, 4);
    record_put(out, NEED_SIZE + count * NEEDED_VERSION_SIZE, 4);
    for (uint32_t i = 0; i < shared->version_names.count; i++) {
        if (!shared->output_versions[i])
            continue;
        shared->output_versions[i] = (uint16_t)(*next_index)++;
        record_put(out, hash_of(shared->version_names.items[i]), 4);
        record_put(out, 0, 2);
        record_put(out, shared->output_versions[i], 2);
        record_put(out, dynamic_string(link, shared->version_names.items[i]), 4);
        record_put(out, --count ? NEEDED_VERSION_SIZE : 0, 4);
    }
}

bool build_version_tables(Link *link)
{
    build_definitions(link);
    RecordBuffer out = {link};
    uint32_t next_index = VER_NDX_GLOBAL + 1 + defined_version_count(link), last_need = 0;
    VEC_EACH (library, &link->libraries) {
        uint32_t count = (*library)->shared->is_needed ? mark_needed_versions(link, *library) : 0;
        if (!count)
            continue;
        last_need = out.bytes.count;
        put_need(link, &out, (*library)->shared, count, &next_index);
        link->tables->dynamic_symbols->needing_libraries++;
    }
    if (out.bytes.count)
        store_le32(out.bytes.items + last_need + offsetof(Elf64_Verneed, vn_next), 0);
    synthetic_use(link, SYNTHETIC_VERNEED, out.bytes.count, out.bytes.items);
    return next_index <= VERSION_HIDDEN ||
           diag_error(link->worker, 0, "too many symbol versions: the limit is %u", VERSION_HIDDEN - 1);
}
