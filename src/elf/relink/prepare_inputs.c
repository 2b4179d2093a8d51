// The state's paths, inputs and files.
#include "elf/relink/prepare.h"

#include "base/pool.h"
#include "elf/input/inputs.h"
#include "elf/input/shared.h"
#include "elf/relink/obstacles.h"
#include "elf/relink/paths.h"
#include "elf/report/extraction.h"
#include "elf/resolve/symbols.h"
#include "elf/target.h"

#include <errno.h>

#define FEWEST_SPARE_FILES 512

static uint64_t spare_files(uint64_t count)
{
    return max_u64(count, FEWEST_SPARE_FILES);
}

// ---- Files ----

// Hashing first brings the relocations into cache for the search.
static void record_file(void *context, Worker *worker, uint32_t id)
{
    Builder *builder = context;
    const Link *link = builder->link;
    const InputFile *file = link->files[id];
    if (!file || file->kind != FILE_OBJECT)
        return;
    FileRecord *record = &builder->records[id];
    StoredFile *stored = (StoredFile *)builder->tables[TABLE_FILES] + stored_id(id);
    stored->hash = content_hash(file->bytes.data, file->bytes.size);
    stored->size = file->bytes.size;
    stored->properties = record_properties(file);
    stored->marks = FILE_IS_LINKED | (file_is_pinned(file) ? FILE_IS_PINNED : 0);
    record_mentions(&worker->arena, file, link, record);
    record_uses(link, worker, file, dynamic_relocs_offset(link, file, false), record);
    const char *obstacle = record->obstacle ? record->obstacle : obstacle_in_file(link, &worker->arena, file);
    if (obstacle)
        record->obstacle = obstacle;
}

// The names that an input's files would define if they were in the link.
static void record_offers(void *context, Worker *worker, uint32_t index)
{
    Builder *builder = context;
    const Link *link = builder->link;
    OfferList offers = list_offers(link, &worker->arena, link->inputs->list.items[index], UNLOADED_MEMBERS);
    VEC_EACH (offer, &offers)
        VEC_PUSH(&worker->arena, &builder->records[offer->member].mentions,
                 (FileMention){offer->symbol, STRENGTH_WEAK | MENTION_NAMES});
}

static void count_properties(Builder *builder, uint64_t hash)
{
    for (size_t i = 0; i < MAX_PROPERTY_KINDS; i++) {
        if (builder->header.properties[i].hash == hash || !builder->header.properties[i].files) {
            builder->header.properties[i].hash = hash;
            builder->header.properties[i].files++;
            return;
        }
    }
    builder->obstacle = "the objects have too many kinds of .note.gnu.property";
}

void prepare_files(Builder *builder)
{
    Link *link = builder->link;
    StoredFile *files =
        builder_table(builder, TABLE_FILES, stored_id(link->file_count), spare_files(link->file_count));
    builder->records = NEW_ARRAY(link->arena, FileRecord, link->file_count);
    builder->ranges = NEW_ARRAY(link->arena, RangeList, link->file_count);
    parallel_for(link->worker, "record files", link->file_count, record_file, builder);
    parallel_for(link->worker, "record offers", link->inputs->list.count, record_offers, builder);
    bool is_before_marker = false;
    for (uint32_t i = link->objects.count - 1; i--;) {
        const InputFile *file = link->objects.items[i];
        if (builder->records[file->id].obstacle)
            builder->obstacle = builder->records[file->id].obstacle;
        is_before_marker |= file_marks_frames(link, file);
        files[stored_id(file->id)].marks |= is_before_marker ? FILE_IS_PINNED : 0;
        count_properties(builder, files[stored_id(file->id)].properties);
        builder->header.input_size += file->bytes.size;
    }
}

// ---- Libraries ----

static bool is_strong_reference(const InputFile *library, uint32_t index)
{
    return library->symbols[index].section == SHN_UNDEF &&
           elf_symbol_binding(&library->symbols[index]) == STB_GLOBAL;
}

// If one does not, whether another is needed depends on more than its own users.
static bool libraries_name_their_needs(const Link *link)
{
    VEC_EACH (place, &link->libraries) {
        const InputFile *library = *place;
        for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
            if (!is_strong_reference(library, i) || shared_version_name(link, library, i))
                continue;
            uint64_t claim = link_symbol(link, file_global(library, i))->definition;
            bool is_named = claim_strength(claim) != STRENGTH_SHARED;
            VEC_EACH (name, &library->shared->needed)
                is_named = is_named || same_text(*name, link->files[claim_file(claim)]->shared->soname);
            if (!is_named)
                return false;
        }
    }
    return true;
}

// Whether a full link would find nothing to report if the library were needed.
static bool has_references_met(const Link *link, const InputFile *library)
{
    for (uint32_t i = library->first_global; i < library->symbol_count; i++)
        if (is_strong_reference(library, i) &&
            claim_strength(link_symbol(link, file_global(library, i))->definition) != STRENGTH_SHARED &&
            !(link->bindings[file_global(library, i)].flags & IS_EXPORTED))
            return false;
    return true;
}

// ---- Paths and inputs ----

typedef struct {
    Builder *builder;
    VEC(StoredPath) paths;
    uint64_t now;
    bool libraries_name_their_needs;
} PathList;

// The hashes were taken after the link read the files, so they hold only if nothing has changed since.
static uint32_t add_path(PathList *list, const MappedFile *file, PathRole role, uint32_t input,
                         ContentHash hash)
{
    Builder *builder = list->builder;
    Arena *arena = builder->link->arena;
    FileIdentity identity = {0};
    if (role != PATH_ABSENT && (path_identity(file->path, &identity) != 0 ||
                                (file->bytes.data && !same_identity(file->identity, identity))))
        builder->obstacle = arena_format(arena, "%s changed during the link", file->path);
    VEC_PUSH(arena, &list->paths,
             (StoredPath){builder_text(builder, file->path), trusted_identity(identity, list->now), hash,
                          role, input});
    return list->paths.count - 1;
}

static void describe_member(PathList *list, const Input *input, uint32_t number, StoredFile *stored)
{
    Link *link = list->builder->link;
    ArchiveMember member = {""};
    stored->member_offset = input->member_offsets[stored->rank];
    archive_member_at(link->worker, &input->archive, stored->member_offset, 0, &member);
    stored->name = builder_text(list->builder, member.name);
    if (input->archive.is_thin) {
        const char *path =
            path_join(link->arena, path_directory(link->arena, input->file->path), member.name);
        // Its identity when it was read is not known, so the next link hashes it.
        uint32_t index = add_path(list, &(MappedFile){path}, PATH_INPUT, number, (ContentHash){{0}});
        list->paths.items[index].identity = (FileIdentity){0};
    }
}

static StoredInput describe_input(PathList *list, const Input *input, uint32_t number)
{
    Builder *builder = list->builder;
    Link *link = builder->link;
    FileId *ids = NEW_ARRAY(link->arena, FileId, input->file_count);
    for (uint32_t i = 0; i < input->file_count; i++) {
        ids[i] = stored_id(input->first_file + i);
        StoredFile *stored = (StoredFile *)builder->tables[TABLE_FILES] + ids[i];
        stored->input = number;
        stored->rank = i;
        if (input->role == ROLE_LIBRARY) {
            stored->name = builder_text(builder, input->library->shared->soname);
            stored->marks = (input->state.as_needed ? FILE_IS_AS_NEEDED : 0) |
                            (input->library->shared->is_needed ? FILE_IS_NAMED : 0) |
                            (list->libraries_name_their_needs && has_references_met(link, input->library)
                                 ? FILE_IS_SELF_SUFFICIENT
                                 : 0);
            continue;
        }
        stored->marks |= (input_is_lazy(input->role, input->state) ? FILE_IS_LAZY : 0) |
                         (stored->marks & FILE_IS_LINKED ? 0 : FILE_IS_UNREAD);
        if (input->role == ROLE_ARCHIVE)
            describe_member(list, input, number, stored);
    }
    bool is_library = input->role == ROLE_LIBRARY;
    uint32_t path =
        add_path(list, input->file, is_library ? PATH_LIBRARY : PATH_INPUT, number,
                 is_library ? hash_interface(link, link->arena, input->library) : (ContentHash){{0}});
    return (StoredInput){builder_blob(builder, ids, input->file_count * sizeof *ids), input->argument, path,
                         input->role, input->state};
}

static void add_other_paths(PathList *list, const NameMap *described)
{
    Link *link = list->builder->link;
    VEC_EACH (place, &link->inputs->opened) {
        const OpenedPath *path = *place;
        const MappedFile *file = &path->file;
        if (name_map_get(described, file->path, strlen(file->path)))
            continue;
        if (path->error && path->error != ENOENT && path->error != ENOTDIR && path->error != EISDIR)
            list->builder->obstacle = arena_format(link->arena, "%s cannot be read", file->path);
        else if (path->error)
            add_path(list, file, PATH_ABSENT, 0, (ContentHash){{0}});
        else
            add_path(list, file, PATH_FIXED, 0, content_hash(file->bytes.data, file->bytes.size));
    }
}

void prepare_paths(Builder *builder)
{
    Link *link = builder->link;
    const Inputs *inputs = link->inputs;
    PathList list = {builder, .now = link->preparation->start_time,
                     .libraries_name_their_needs = libraries_name_their_needs(link)};
    NameMap described = {0};
    VEC_PUSH(link->arena, &list.paths, (StoredPath){0});
    StoredInput *stored =
        builder_table(builder, TABLE_INPUTS, inputs->list.count + 1, spare_files(inputs->list.count));
    for (uint32_t i = 0; i < inputs->list.count; i++) {
        const Input *input = inputs->list.items[i];
        stored[i + 1] = describe_input(&list, input, i + 1);
        *name_map_at(link->arena, &described, input->file->path, strlen(input->file->path)) = stored;
    }
    VEC_EACH (library, &inputs->dependencies) {
        const MappedFile *file = &inputs_open(link, (*library)->path)->file;
        add_path(&list, file, PATH_LIBRARY, 0, hash_interface(link, link->arena, *library));
        *name_map_at(link->arena, &described, file->path, strlen(file->path)) = stored;
    }
    TextList lists = list_paths(link->arena, link->options);
    VEC_EACH (path, &lists)
        *name_map_at(link->arena, &described, *path, strlen(*path)) = stored;
    add_other_paths(&list, &described);
    memcpy(builder_table(builder, TABLE_PATHS, list.paths.count, spare_files(list.paths.count)),
           list.paths.items, list.paths.count * sizeof(StoredPath));
    TextBuffer arguments = encode_arguments(link->arena, link->options),
               directories = encode_library_paths(link->arena, link->options);
    builder->header.emulation = builder_text(builder, link->target->emulation);
    builder->header.arguments = builder_blob(builder, arguments.items, arguments.count);
    builder->header.library_paths = builder_blob(builder, directories.items, directories.count);
}
