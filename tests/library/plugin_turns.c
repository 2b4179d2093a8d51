// Stands in for `ld`: does the link that it is given on three threads at once, to turn0, turn1 and turn2.
// Prints each link's messages, and how many succeeded.
#include <veld/veld.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINKS = 3 };

typedef struct {
    char output[sizeof "turn0"];
    const char **arguments;
    veld_result *result;
    veld_status status;
} Turn;

static void *take_turn(void *context)
{
    Turn *turn = context;
    turn->status = veld_link(&(veld_link_options){sizeof(veld_link_options), turn->arguments}, &turn->result);
    return NULL;
}

int main(int argc, char **argv)
{
    Turn turns[LINKS] = {{"turn0"}, {"turn1"}, {"turn2"}};
    pthread_t threads[LINKS];
    for (int i = 0; i < LINKS; i++) {
        const char **arguments = turns[i].arguments =
            (const char **)calloc((size_t)argc + 2, sizeof *arguments);
        if (!arguments)
            abort();
        memcpy((void *)arguments, (const void *)(argv + 1), (size_t)(argc - 1) * sizeof *arguments);
        arguments[argc - 1] = "-o";
        arguments[argc] = turns[i].output;
        if (pthread_create(&threads[i], NULL, take_turn, &turns[i]) != 0)
            abort();
    }
    int succeeded = 0;
    for (int i = 0; i < LINKS; i++) {
        pthread_join(threads[i], NULL);
        succeeded += turns[i].status == VELD_OK;
        for (size_t j = 0; veld_result_diagnostic(turns[i].result, j); j++)
            puts(veld_result_diagnostic(turns[i].result, j)->text);
        veld_result_free(turns[i].result);
        free((void *)turns[i].arguments);
    }
    printf("%d succeeded\n", succeeded);
    return 0;
}
