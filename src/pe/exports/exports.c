#include "pe/exports/exports.h"

#include "base/diag.h"
#include "base/sort.h"
#include "pe/coff.h"

#include <stdlib.h>
#include <strings.h>

#define DIRECTORY_HEADER_SIZE ((uint32_t)sizeof(PeExportDirectory))

const char *symbol_for_c_name(Arena *arena, bool has_underscores, const char *name)
{
    // Fastcall, vectorcall and Microsoft's C++ names take no underscore.
    bool is_whole = !has_underscores || name[0] == '@' || name[0] == '?' || strstr(name, "@@");
    return is_whole ? name : arena_format(arena, "_%s", name);
}

const char *c_name_of_symbol(bool has_underscores, const char *symbol)
{
    return symbol + (has_underscores && symbol[0] == '_');
}

const char *undecorated_name(Arena *arena, const char *name)
{
    const char *start = name + (name[0] == '@'), *at = strrchr(start, '@');
    if (name[0] == '?' || !at || !at[1] || at[1 + strspn(at + 1, "0123456789")])
        return name;
    while (at > start && at[-1] == '@')
        at--;
    return at == start ? name : arena_text(arena, start, (size_t)(at - start));
}

bool export_set_flag(PeExport *export, const char *word)
{
    bool *flag = strcasecmp(word, "NONAME") == 0     ? &export->has_no_name
                 : strcasecmp(word, "DATA") == 0     ? &export->is_data
                 : strcasecmp(word, "CONSTANT") == 0 ? &export->is_constant
                 : strcasecmp(word, "PRIVATE") == 0  ? &export->is_private
                                                     : NULL;
    if (flag)
        *flag = true;
    return flag;
}

void export_set_target(Arena *arena, bool has_underscores, PeExport *export, const char *target)
{
    if (target && strchr(target, '.'))
        export->forward = target;
    else
        export->symbol = symbol_for_c_name(arena, has_underscores, target ? target : export->name);
}

// The text up to the first of `ends` that is outside quotes, without the quotes.
static const char *take_field(Arena *arena, const char **rest, const char *ends)
{
    size_t size = 0;
    bool is_quoted = false;
    char *field = arena_text(arena, *rest, strlen(*rest));
    for (; **rest && (is_quoted || !strchr(ends, **rest)); ++*rest) {
        if (**rest == '"')
            is_quoted = !is_quoted;
        else
            field[size++] = **rest;
    }
    field[size] = 0;
    return field;
}

static bool set_directive_field(Arena *arena, PeExport *export, const char *field, const char **rest)
{
    if (strcasecmp(field, "EXPORTAS") == 0 && **rest) {
        ++*rest;
        export->table_name = take_field(arena, rest, ",");
        return export->table_name[0];
    }
    if (field[0] != '@')
        return export_set_flag(export, field);
    char *end;
    unsigned long ordinal = strtoul(field + 1, &end, 10);
    export->ordinal = (uint16_t)ordinal;
    return !*end && ordinal && ordinal <= UINT16_MAX;
}

bool export_from_directive(Worker *worker, bool has_underscores, const char *value, const char *file,
                           uint64_t order, ExportList *list)
{
    Arena *arena = &worker->arena;
    const char *rest = value, *target = NULL;
    PeExport export = {.name = take_field(arena, &rest, ",="), .origin = file};
    if (*rest == '=') {
        rest++;
        target = take_field(arena, &rest, ",");
    }
    bool is_sound = export.name[0] && (!target || target[0]);
    for (unsigned fields = 0; is_sound && *rest; fields++) {
        rest++;
        is_sound = fields < 8 && set_directive_field(arena, &export, take_field(arena, &rest, ","), &rest);
    }
    if (!is_sound)
        return diag_error(worker, order, "%s: cannot understand -export:%s in its .drectve section", file,
                          value);
    export_set_target(arena, has_underscores, &export, target);
    VEC_PUSH(arena, list, export);
    return true;
}

static void choose_table_names(Arena *arena, ExportTable *table)
{
    for (uint32_t i = 0, count = table->exports.count; i < count; i++) {
        PeExport *export = &table->exports.items[i];
        if (export->table_name)
            continue;
        bool wants_plain = table->kill_at || table->add_stdcall_alias;
        const char *plain = wants_plain ? undecorated_name(arena, export->name) : export->name;
        export->table_name = table->kill_at ? plain : export->name;
        if (plain != export->table_name && !export->has_no_name) {
            PeExport alias = *export;
            alias.name = alias.table_name = plain;
            alias.ordinal = 0;
            alias.origin = NULL;
            VEC_PUSH(arena, &table->exports, alias);
        }
    }
}

static int compare_table_names(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(((const PeExport *)a)->table_name, ((const PeExport *)b)->table_name);
}

static const char *target_of(const PeExport *export)
{
    return export->forward ? export->forward : export->symbol;
}

static void join_repeat(Worker *worker, ExportTable *table, PeExport *kept, const PeExport *repeat)
{
    if (kept->ordinal && repeat->ordinal && kept->ordinal != repeat->ordinal)
        diag_error(worker, 0, "%s: %s is exported with two ordinals, %u and %u", repeat->origin,
                   kept->table_name, kept->ordinal, repeat->ordinal);
    if (!kept->ordinal)
        kept->ordinal = repeat->ordinal;
    if (same_text(target_of(kept), target_of(repeat))) {
        kept->is_data |= repeat->is_data && repeat->origin;
    } else if (repeat->origin) {
        diag_warning(worker, 0, "%s: %s is exported twice; it stands for %s, and not for %s", repeat->origin,
                     kept->table_name, target_of(kept), target_of(repeat));
        return;
    }
    if (!same_text(kept->name, repeat->name) && same_text(target_of(kept), target_of(repeat)))
        VEC_PUSH(&worker->arena, &table->synonyms, *repeat);
}

static void join_repeats(Worker *worker, ExportTable *table)
{
    ExportList *list = &table->exports;
    sort_stable(&worker->arena, list->items, list->count, sizeof(PeExport), compare_table_names, NULL);
    uint32_t kept = 0;
    VEC_EACH (export, list) {
        if (kept && same_text(list->items[kept - 1].table_name, export->table_name))
            join_repeat(worker, table, &list->items[kept - 1], export);
        else
            list->items[kept++] = *export;
    }
    list->count = kept;
}

// As in GNU ld, exports without an ordinal take free ones in name order, from where the table is shortest.
static bool give_ordinals(Worker *worker, ExportTable *table)
{
    uint32_t count = table->exports.count, lowest = UINT32_MAX, highest = 0;
    if (count > UINT16_MAX)
        return diag_error(
            worker, 0,
            "too many exports: %u, where an image has room for %u\n>>> hint: name the exports with "
            "__declspec(dllexport) or a .def file, or leave some out with --exclude-libs",
            count, UINT16_MAX);
    const PeExport **holders = NEW_ARRAY(&worker->arena, const PeExport *, UINT16_MAX + 1);
    VEC_EACH (export, &table->exports) {
        if (!export->ordinal)
            continue;
        if (holders[export->ordinal])
            return diag_error(worker, 0, "%s: the ordinal %u is given to both %s and %s", export->origin,
                              export->ordinal, holders[export->ordinal]->name, export->name);
        holders[export->ordinal] = export;
        lowest = (uint32_t)min_u64(lowest, export->ordinal);
        highest = (uint32_t)max_u64(highest, export->ordinal);
    }
    uint32_t next = highest > count ? (uint32_t)min_u64(lowest, highest - count + 1) : 1;
    table->first_ordinal = next;
    VEC_EACH (export, &table->exports) {
        for (; !export->ordinal; next++)
            if (!holders[next])
                export->ordinal = (uint16_t)next;
        highest = (uint32_t)max_u64(highest, export->ordinal);
    }
    table->slot_count = count ? highest - table->first_ordinal + 1 : 0;
    return true;
}

static uint32_t strings_offset(const ExportTable *table)
{
    return DIRECTORY_HEADER_SIZE + 4 * table->slot_count + (4 + 2) * table->name_count;
}

bool exports_settle(Worker *worker, ExportTable *table)
{
    uint32_t errors = worker->runtime->error_count;
    choose_table_names(&worker->arena, table);
    join_repeats(worker, table);
    if (!give_ordinals(worker, table))
        return false;
    uint64_t strings = strlen(table->image_name) + 1;
    VEC_EACH (export, &table->exports) {
        table->name_count += !export->has_no_name;
        strings += export->has_no_name ? 0 : strlen(export->table_name) + 1;
        strings += export->forward ? strlen(export->forward) + 1 : 0;
    }
    if (strings > GIB)
        return diag_error(worker, 0, "the names of the exports take more than 1 GiB");
    table->directory_size = strings_offset(table) + (uint32_t)strings;
    return worker->runtime->error_count == errors;
}

// Returns the offset at which it put the text.
static uint32_t put_text(uint8_t *out, uint32_t *end, const char *text)
{
    uint32_t size = (uint32_t)strlen(text) + 1;
    memcpy(out + *end, text, size);
    *end += size;
    return *end - size;
}

void export_directory_write(const ExportTable *table, uint32_t rva, uint32_t time_stamp, uint8_t *out)
{
    uint32_t slots = DIRECTORY_HEADER_SIZE, names = slots + 4 * table->slot_count;
    uint32_t slots_of_names = names + 4 * table->name_count, end = strings_offset(table);
    *(PeExportDirectory *)out =
        (PeExportDirectory){.time_stamp = time_stamp,
                            .image_name = rva + put_text(out, &end, table->image_name),
                            .first_ordinal = table->first_ordinal,
                            .slot_count = table->slot_count,
                            .name_count = table->name_count,
                            .slots = rva + slots,
                            .names = rva + names,
                            .name_slots = rva + slots_of_names};
    size_t named = 0;
    VEC_EACH (export, &table->exports) {
        size_t slot = export->ordinal - table->first_ordinal;
        // The loader knows a forwarder by an address that lies within the directory.
        store_le32(out + slots + 4 * slot,
                   export->forward ? rva + put_text(out, &end, export->forward) : export->rva);
        if (export->has_no_name)
            continue;
        store_le32(out + names + 4 * named, rva + put_text(out, &end, export->table_name));
        store_uint(out + slots_of_names + 2 * named++, slot, 2, false);
    }
}
