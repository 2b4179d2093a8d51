// usage: replay [TARGET FILE...]
// Gives each file to the target, with no fuzzer. With no arguments, lists the targets.
#include "../library/support.h"
#include "targets.h"

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 1 && fuzz_target_at(i); i++)
        puts(fuzz_target_at(i)->name);
    for (int i = 2; i < argc; i++) {
        const FuzzTarget *target = fuzz_target_named(argv[1]);
        CHECK(target != NULL);
        fprintf(stderr, "%s\n", argv[i]);
        veld_input input = in_memory(argv[i], argv[i]);
        fuzz_run(target, input.data, input.size);
        free((void *)input.data);
    }
    return 0;
}
