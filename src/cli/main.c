// The command. It owns all that belongs to the process: arguments, environment, signals and exit status.
#include "api/result.h"
#include "base/file.h"
#include "cli/linking.h"
#include "cli/sanitizer.h"
#include "cli/subcommands.h"

#include <unistd.h>

typedef struct {
    const Subcommand *subcommand;
    size_t count;
    const char *const *arguments;
    int status;
} Invocation;

static bool invoke(Worker *worker, void *context)
{
    Invocation *invocation = context;
    invocation->status = invocation->subcommand->run(worker, invocation->count, invocation->arguments);
    return true;
}

int main(int argc, char **argv)
{
    const char *program = argc ? path_base_name(argv[0]) : "veld";
    const char *const *arguments = (const char *const *)argv + (argc != 0);
    size_t count = argc ? (size_t)argc - 1 : 0;
    const Subcommand *subcommand = subcommand_find(program, count, arguments);
    if (!subcommand)
        return link_and_exit((veld_link_options){sizeof(veld_link_options), arguments, .program = program});

    Invocation invocation = {subcommand, count - 1, arguments + 1};
    veld_result *result;
    result_run(&result, invoke, &invocation);
    bool is_clean = print_result(result);
    int status = invocation.status ? invocation.status : !is_clean;
    if (!UNDER_SANITIZER)
        _exit(status);
    veld_result_free(result);
    return status;
}
