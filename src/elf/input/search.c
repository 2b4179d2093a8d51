#include "elf/input/search.h"

#include "elf/diagnose/explain.h"
#include "elf/input/elf_file.h"
#include "elf/target.h"
#include "script/script.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#define MEMBERS_TO_SAMPLE 4

const char *apply_sysroot(Link *link, const char *path)
{
    size_t prefix = path[0] == '=' ? 1 : starts_with(path, "$SYSROOT") ? strlen("$SYSROOT") : 0;
    const char *sysroot = link->options->sysroot;
    return prefix ? arena_format(link->arena, "%s%s", sysroot ? sysroot : "", path + prefix) : path;
}

Bytes first_elf_member(Worker *worker, const Archive *archive)
{
    uint64_t offset = archive->first_member;
    ArchiveMember member;
    for (int i = 0; i < MEMBERS_TO_SAMPLE && offset < archive->file.bytes.size; i++, offset = member.next) {
        if (!archive_member_at(worker, archive, offset, 0, &member))
            break;
        if (classify_content(member.bytes) == CONTENT_ELF)
            return member.bytes;
    }
    return (Bytes){0};
}

// A script that stands in for a library says with OUTPUT_FORMAT which target it is for.
static bool script_matches_target(Link *link, Bytes text)
{
    static const char command[] = "OUTPUT_FORMAT";
    const char *found = memmem(text.data, text.size, command, strlen(command));
    if (!found)
        return true;
    const char *rest =
        arena_text(link->arena, found, text.size - (size_t)((const uint8_t *)found - text.data));
    rest += strlen(command);
    rest += strspn(rest, " \t\r\n(\"");
    const char *format = arena_text(link->arena, rest, strcspn(rest, " \t\r\n,)\""));
    // A link may work with an adjusted copy of its target, so the addresses need not be the same.
    const Target *named = target_by_format_name(format);
    return !starts_with(format, "elf") || (named && same_text(named->emulation, link->target->emulation));
}

static bool matches_target(Link *link, const OpenedPath *path)
{
    const MappedFile *file = &path->file;
    Archive archive;
    if (!link->target || path->input)
        return true;
    switch (classify_content(file->bytes)) {
    case CONTENT_ELF:
        return elf_matches_target(link, file->bytes);
    case CONTENT_ARCHIVE:
        return !archive_open(link->worker, file, 0, &archive) ||
               elf_matches_target(link, first_elf_member(link->worker, &archive));
    case CONTENT_TEXT:
        return script_matches_target(link, file->bytes);
    default:
        return true;
    }
}

static bool is_absent(const OpenedPath *path)
{
    return path->error == ENOENT || path->error == ENOTDIR || path->error == EISDIR;
}

static OpenedPath *try_library(Link *link, const char *directory, const char *file_name, const char *name)
{
    OpenedPath *path = inputs_open(link, path_join(link->arena, directory, file_name));
    if (is_absent(path))
        return NULL;
    if (!path->error && matches_target(link, path))
        return path;
    if (path->error || link->options->warn_search_mismatch)
        warn_of_skipped_library(link->worker, path->file.path, name, path->error);
    return NULL;
}

OpenedPath *search_library(Link *link, const char *name, bool static_only)
{
    const TextList *directories = &link->inputs->search_directories;
    bool is_exact = name[0] == ':';
    bool allow_shared = !is_exact && !static_only && link->options->kind != OUTPUT_RELOCATABLE;
    const char *shared_name = arena_format(link->arena, "lib%s.so", name);
    const char *static_name = is_exact ? name + 1 : arena_format(link->arena, "lib%s.a", name);
    VEC_EACH (directory, directories) {
        OpenedPath *path = allow_shared ? try_library(link, *directory, shared_name, name) : NULL;
        if (!path)
            path = try_library(link, *directory, static_name, name);
        if (path)
            return path;
    }
    report_missing_library(link->worker, name, directories);
    return NULL;
}

OpenedPath *search_file(Link *link, const char *name)
{
    OpenedPath *given = inputs_open(link, name);
    bool is_foreign = !given->error && link->target && !elf_matches_target(link, given->file.bytes);
    if (name[0] == '/' || (!is_absent(given) && !is_foreign))
        return given;
    VEC_EACH (directory, &link->inputs->search_directories) {
        OpenedPath *path = inputs_open(link, path_join(link->arena, *directory, name));
        if (!path->error && matches_target(link, path))
            return path;
    }
    return given;
}

static bool is_inside_sysroot(Link *link, const char *path)
{
    char sysroot[PATH_MAX], resolved[PATH_MAX];
    if (!link->options->sysroot ||
        !realpath(file_path_to_read(link->worker, link->options->sysroot), sysroot) ||
        !realpath(file_path_to_read(link->worker, path), resolved))
        return false;
    return starts_with(resolved, sysroot) && resolved[strlen(sysroot)] == '/';
}

OpenedPath *search_script_input(Link *link, const char *name, const char *script_path)
{
    if (name[0] == '/' && is_inside_sysroot(link, script_path))
        return inputs_open(link, arena_format(link->arena, "%s%s", link->options->sysroot, name));
    const char *plain = apply_sysroot(link, name);
    if (plain[0] != '/' && strchr(script_path, '/')) {
        OpenedPath *beside =
            inputs_open(link, path_join(link->arena, path_directory(link->arena, script_path), plain));
        if (!beside->error && matches_target(link, beside))
            return beside;
    }
    return search_file(link, plain);
}
