#include "cli/subcommands.h"

#include "cli/exec.h"
#include "cli/inspect.h"
#include "cli/link_stage.h"
#include "cli/run.h"

static const Subcommand subcommands[] = {
    {"link", "FILE...", "Link with the startup files and the C library", run_link_subcommand},
    {"exec", "FILE... [-- ARGUMENT...]", "Run objects without writing a program", run_exec_subcommand},
    {"inspect", "FILE...", "Show what a file holds, and where its bytes go", run_inspect_subcommand},
    {"run", "COMMAND...", "Run a build with veld as its linker", run_with_veld},
};

static bool has_subcommands(const char *program)
{
    return same_text(program, "veld");
}

const Subcommand *subcommand_find(const char *program, size_t count, const char *const *arguments)
{
    for (size_t i = 0; count && has_subcommands(program) && i < COUNT_OF(subcommands); i++)
        if (same_text(arguments[0], subcommands[i].name))
            return &subcommands[i];
    return NULL;
}

void subcommands_write_help(Worker *worker, const char *program)
{
    if (!has_subcommands(program))
        return;
    Arena *arena = &worker->arena;
    TextBuffer *out = &worker->runtime->printed;
    text_format(arena, out, "\nSubcommands:\n");
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        text_format(arena, out, "  %-34s %s\n",
                    arena_format(arena, "veld %s %s", subcommands[i].name, subcommands[i].synopsis),
                    subcommands[i].summary);
}
