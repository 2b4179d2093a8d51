#include "toolchain/static_library.h"

#include "base/archive_writer.h"
#include "base/diag.h"
#include "inspect/read.h"
#include "toolchain/outside.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

typedef VEC(NewMember) MemberList;

static bool refuse_ir(const Job *job, const veld_file *file)
{
    return diag_error(job->worker, 0,
                      "%s holds a compiler's IR, whose symbols only that compiler can list\n"
                      ">>> hint: use --archiver with gcc-ar or llvm-ar",
                      file->name);
}

// An archive among the inputs gives its members, since no linker looks inside a nested one.
static bool add_members(const Job *job, const veld_file *file, bool is_member, MemberList *members)
{
    if (file->kind == VELD_FILE_ARCHIVE) {
        for (size_t i = 0; i < file->member_count; i++)
            if (!add_members(job, file->members[i], true, members))
                return false;
        return true;
    }
    if (file->format == VELD_FORMAT_BITCODE)
        return refuse_ir(job, file);
    if (file->kind != VELD_FILE_OBJECT && !is_member)
        return diag_error(job->worker, 0, "%s cannot go in a static library: it is not an object",
                          file->name);
    NewMember member = {path_base_name(file->name), {file->data, file->size}};
    for (size_t i = 0; i < file->symbol_count; i++) {
        const veld_symbol *symbol = file->symbols[i];
        if (same_text(symbol->name, "__gnu_lto_slim"))
            return refuse_ir(job, file);
        if ((symbol->flags & (VELD_SYMBOL_GLOBAL | VELD_SYMBOL_UNDEFINED)) == VELD_SYMBOL_GLOBAL)
            VEC_PUSH(job->arena, &member.symbols, symbol->name);
    }
    VEC_PUSH(job->arena, members, member);
    return true;
}

static bool add_file(const Job *job, const char *path, MemberList *members)
{
    MappedFile file;
    if (!file_require(job->worker, path, &file))
        return false;
    veld_format format = detect_format(file.bytes);
    if (job->toolchain.archiver)
        return format != VELD_FORMAT_ARCHIVE ||
               diag_error(job->worker, 0, "%s is an archive, which an outside archiver would not unpack",
                          path);
    if (format == VELD_FORMAT_BITCODE)
        return refuse_ir(job, &(veld_file){.name = path});
    const veld_file *parsed = read_file(job->worker, &file, READ_SYMBOLS);
    return parsed && add_members(job, parsed, false, members);
}

// An archiver adds to an archive that exists, so it is given a new name.
static bool run_archiver(const Job *job, const char *output, const TextList *paths)
{
    const char *archiver = require_tool(job, "archiver", job->toolchain.archiver);
    const char *temporary = arena_format(job->arena, "%s.%ld.tmp", output, (long)gettid());
    TextList words = {0};
    ADD_WORDS(job->arena, &words, "rcsD", temporary);
    VEC_EACH (path, paths)
        VEC_PUSH(job->arena, &words, *path);
    unlink(temporary);
    job->worker->runtime->partial_output = temporary;
    if (!archiver || !run_tool_for_job(job, archiver, &words))
        return false;
    if (rename(temporary, output) != 0)
        return diag_error(job->worker, 0, "cannot replace output file %s: %s", output,
                          describe_errno(job->arena, errno));
    job->worker->runtime->partial_output = NULL;
    return true;
}

bool make_static_library(Job *job)
{
    if (job->argument_count || (job->link.flags & VELD_LINK_STRIP))
        return diag_error(job->worker, 0, "a static library is not linked, so it takes no linker options");
    if (!runtime_enter_stage(job->worker, "archive"))
        return false;
    TextList paths = {0};
    MemberList members = {0};
    for (size_t i = 0; i < job->link.input_count; i++) {
        const veld_input *input = &job->link.inputs[i];
        if (input->kind == VELD_INPUT_UNLISTED)
            continue;
        if (input->kind != VELD_INPUT_FILE)
            return diag_error(job->worker, 0, "a static library is made of files alone, and %s is not one",
                              input->name);
        VEC_PUSH(job->arena, &paths, path_as_word(job->arena, input->name));
        add_file(job, *VEC_LAST(&paths), &members);
    }
    if (!paths.count)
        return diag_error(job->worker, 0, "no input files");
    if (!diag_checkpoint(job->worker))
        return false;

    const char *output = path_as_word(job->arena, job_output(job));
    if (job->link.flags & VELD_LINK_TO_MEMORY)
        job->worker->runtime->memory_output.path = output;
    if (!job->toolchain.archiver) {
        TextList words = {0};
        ADD_WORDS(job->arena, &words, "link", "--static-library", "-o", output);
        VEC_EACH (path, &paths)
            VEC_PUSH(job->arena, &words, *path);
        job_show_command(job, "veld", &words);
    }
    if (job->toolchain.archiver ? !run_archiver(job, output, &paths)
                                : !archive_write(job->worker, output, members.items, members.count))
        return false;
    job->written = output;
    return true;
}
