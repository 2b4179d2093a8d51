// veld_read() and veld_detect_format().
#include "inspect/read.h"
#include "api/result.h"

typedef struct {
    const veld_input *input;
    const veld_file **file;
} Reading;

static bool read_as_asked(Worker *worker, void *context)
{
    const Reading *reading = context;
    const veld_input *input = reading->input;
    if (!reading->file || !input || input->kind != VELD_INPUT_FILE || !input->name)
        return invalid_call(worker, "veld_read() needs a file with a name, and a place for its contents");
    MappedFile file = {arena_text(&worker->arena, input->name, strlen(input->name)),
                       {input->data, input->size}};
    if (!input->data && !file_require(worker, file.path, &file))
        return false;
    *reading->file = read_file(worker, &file, READ_EVERYTHING);
    return *reading->file != NULL;
}

veld_status veld_read(const veld_input *input, const veld_file **file, veld_result **result)
{
    if (file)
        *file = NULL;
    // With no result to own it, the file could not outlive the call.
    return result ? result_run(result, read_as_asked, &(Reading){input, file}) : VELD_INVALID_CALL;
}

veld_format veld_detect_format(const void *data, size_t size)
{
    return data ? detect_format((Bytes){data, size}) : VELD_FORMAT_UNKNOWN;
}
