// A host that links an object into itself, calls a function of it, and unloads it.
//
//     cc -c plugin.c && jit_host plugin.o square 12
//
// The function takes a long and returns one. It may call host_log(), the C library and the maths library.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <veld/veld.h>

static void host_log(const char *text)
{
    printf("plugin: %s\n", text);
}

static void *resolve(void *context, const char *name)
{
    (void)context;
    return strcmp(name, "host_log") == 0 ? (void *)host_log : NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: jit_host OBJECT FUNCTION NUMBER\n");
        return 2;
    }
    // A JIT compiler would set `data` and `size`, and so need no file.
    veld_input inputs[] = {{.kind = VELD_INPUT_FILE, .name = argv[1]},
                           {.kind = VELD_INPUT_LIBRARY, .name = "m"}};
    veld_link_options options = {.struct_size = sizeof options, .inputs = inputs, .input_count = 2};
    veld_load_options load = {.struct_size = sizeof load, .flags = VELD_LOAD_DEBUG, .resolve = resolve};
    veld_image *image;
    veld_result *result;
    veld_status status = veld_load(&options, &load, &image, &result);
    const veld_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = veld_result_diagnostic(result, i)); i++)
        fprintf(stderr, "jit_host: %s\n", diagnostic->text);
    veld_result_free(result);
    if (status != VELD_OK)
        return 1;

    long (*function)(long) = (long (*)(long))veld_image_symbol(image, argv[2]);
    if (function)
        printf("%ld\n", function(strtol(argv[3], NULL, 10)));
    else
        fprintf(stderr, "jit_host: %s does not define %s\n", argv[1], argv[2]);
    veld_unload(image);
    return function ? 0 : 1;
}
