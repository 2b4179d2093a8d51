// Putting what the compiler generated in the place of the IR.
#include "pe/lto/state.h"

#include "pe/input/inputs.h"
#include "pe/input/object.h"
#include "pe/input/search.h"

bool pe_has_compiled_ir(const PeLink *link)
{
    return link->lto->has_compiled && !link->worker->runtime->error_count;
}

// Returns the place of the first input that has IR.
static uint32_t record_pasts(PeLink *link)
{
    uint32_t first = 0;
    for (uint32_t place = link->inputs->list.count; place--;) {
        PeInput *input = link->inputs->list.items[place];
        input->pasts = NEW_ARRAY(link->arena, uint8_t, input->file_count);
        for (uint32_t i = 0; i < input->file_count; i++) {
            const PeFile *file = link->by_id[input->first_file + i];
            input->pasts[i] = !file ? PE_PAST_NONE : file->ir ? PE_PAST_COMPILED : PE_PAST_LINKED;
            first = file && file->ir ? place : first;
        }
    }
    return first;
}

// The generated objects come between the runtime's start and end files, and win the ties that their IR won.
void pe_replace_ir(PeLink *link)
{
    PeInputs *inputs = link->inputs;
    PluginProducts *products = &link->lto->products;
    uint32_t place = record_pasts(link), count = 0;
    VEC_EACH (message, &products->messages)
        diag_add(link->worker, message->severity, 0, message->text);
    VEC_EACH (file, &products->files) {
        bool is_object = pe_identify(file->bytes).content == PE_CONTENT_OBJECT;
        // A temporary name would differ from run to run.
        if (is_object)
            file->path = arena_format(link->arena, "lto.%u.o", count++);
        PeInput *input = file->bytes.size ? pe_add_input(link, file, (InputState){0}) : NULL;
        if (!input || !is_object)
            continue;
        input->is_generated = true;
        for (uint32_t i = inputs->list.count - 1; i > place; i--)
            inputs->list.items[i] = inputs->list.items[i - 1];
        inputs->list.items[place++] = input;
    }
    VEC_EACH (name, &products->libraries)
        pe_add_wanted_library(link, *name);
    inputs->numbered = 0;
}

const TextList *pe_unexported_ir_names(const PeLink *link)
{
    return &link->lto->unexported;
}
