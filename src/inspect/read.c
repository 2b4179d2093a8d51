#include "inspect/read.h"

#include "base/archive.h"
#include "base/diag.h"
#include "elf/input/elf_file.h"
#include "elf/read/read.h"
#include "elf/read/state.h"
#include "macho/read/read.h"
#include "macho/universal.h"
#include "pe/coff.h"
#include "pe/read/read.h"

veld_format detect_format(Bytes bytes)
{
    if (is_link_state(bytes))
        return VELD_FORMAT_STATE;
    if (is_pe_image(bytes))
        return VELD_FORMAT_PE;
    if (is_macho_file(bytes))
        return VELD_FORMAT_MACHO;
    switch (classify_content(bytes)) {
    case CONTENT_ELF:
        return VELD_FORMAT_ELF;
    case CONTENT_ARCHIVE:
        return VELD_FORMAT_ARCHIVE;
    case CONTENT_BITCODE:
        return VELD_FORMAT_BITCODE;
    case CONTENT_TEXT:
        return bytes.size ? VELD_FORMAT_TEXT : VELD_FORMAT_UNKNOWN;
    default:
        return is_coff_file(bytes) ? VELD_FORMAT_COFF : VELD_FORMAT_UNKNOWN;
    }
}

static veld_file *new_file(Worker *worker, const char *name, Bytes bytes)
{
    veld_file *file = NEW(&worker->arena, veld_file);
    *file = (veld_file){.name = name, .data = bytes.data, .size = bytes.size, .format = detect_format(bytes)};
    return file;
}

static bool read_members(Worker *worker, const MappedFile *mapped, ReadDepth depth, veld_file *file)
{
    Archive archive;
    if (!archive_open(worker, mapped, 0, &archive))
        return false;
    VEC(const veld_file *) members = {0};
    ArchiveMember member;
    for (uint64_t offset = archive.first_member; offset < mapped->bytes.size; offset = member.next) {
        if (!archive_load_member(worker, &archive, offset, 0, &member))
            return false;
        if (starts_with(member.name, "__.SYMDEF"))
            continue;
        veld_file *inner = new_file(worker, member.name, member.bytes);
        if (inner->format == VELD_FORMAT_MACHO && !macho_read_file(worker, mapped->path, depth, inner))
            return false;
        if (inner->format == VELD_FORMAT_ELF && !elf_read_file(worker, mapped->path, depth, inner))
            return false;
        if (inner->format == VELD_FORMAT_COFF && !pe_read_file(worker, mapped->path, depth, inner))
            return false;
        VEC_PUSH(&worker->arena, &members, inner);
    }
    file->kind = VELD_FILE_ARCHIVE;
    file->members = members.items;
    file->member_count = members.count;
    return true;
}

static bool read_slices(Worker *worker, ReadDepth depth, veld_file *file)
{
    veld_file *slices;
    uint32_t count;
    if (!macho_read_slices(worker, file, &slices, &count))
        return false;
    const veld_file **members = NEW_ARRAY(&worker->arena, const veld_file *, count);
    for (uint32_t i = 0; i < count; i++) {
        veld_file *slice = &slices[i];
        MappedFile mapped = {file->name, {slice->data, slice->size}};
        slice->format = detect_format(mapped.bytes);
        if ((slice->format == VELD_FORMAT_MACHO && !macho_read_file(worker, file->name, depth, slice)) ||
            (slice->format == VELD_FORMAT_ARCHIVE && !read_members(worker, &mapped, depth, slice)))
            return false;
        members[i] = slice;
    }
    file->kind = VELD_FILE_ARCHIVE;
    file->members = members;
    file->member_count = count;
    return true;
}

static const char *why_unreadable(veld_format format)
{
    switch (format) {
    case VELD_FORMAT_TEXT:
        return "is text, not an object, a program or an archive";
    case VELD_FORMAT_BITCODE:
        return "is LLVM bitcode, which has no sections until it is compiled";
    default:
        return "unknown file type: not an object, a program or an archive";
    }
}

static bool read_state(Worker *worker, veld_file *file)
{
    const char *fault = elf_read_state(&worker->arena, file);
    return !fault || diag_error(worker, 0, "%s: %s", file->name, fault);
}

const veld_file *read_file(Worker *worker, const MappedFile *file, ReadDepth depth)
{
    veld_file *parsed = new_file(worker, file->path, file->bytes);
    switch (parsed->format) {
    case VELD_FORMAT_ELF:
        return elf_read_file(worker, NULL, depth, parsed) ? parsed : NULL;
    case VELD_FORMAT_COFF:
    case VELD_FORMAT_PE:
        return pe_read_file(worker, NULL, depth, parsed) ? parsed : NULL;
    case VELD_FORMAT_ARCHIVE:
        return read_members(worker, file, depth, parsed) ? parsed : NULL;
    case VELD_FORMAT_MACHO:
        if (is_universal(file->bytes))
            return read_slices(worker, depth, parsed) ? parsed : NULL;
        return macho_read_file(worker, NULL, depth, parsed) ? parsed : NULL;
    case VELD_FORMAT_STATE:
        return read_state(worker, parsed) ? parsed : NULL;
    default:
        diag_error(worker, 0, "%s: %s", file->path, why_unreadable(parsed->format));
        return NULL;
    }
}
