// libFuzzer's entry points. FUZZ_TARGET names the target.
#include "targets.h"

#include <stdlib.h>
#include <string.h>
#include <veld/veld.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const FuzzTarget *chosen_target(void)
{
    const FuzzTarget *target = fuzz_target_named(getenv("FUZZ_TARGET"));
    if (!target)
        abort();
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(chosen_target(), data, size);
    return 0;
}

// Moving bytes breaks every offset in an object file, so most mutations keep to one section and its size.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const char *wanted = chosen_target()->sections;
    if (!wanted || !size || seed % 4 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    const veld_file *file;
    veld_result *result;
    size_t start = 0, length = 0;
    veld_read(&(veld_input){VELD_INPUT_FILE, "in", data, size}, &file, &result);
    for (size_t i = 0, seen = 0; file && i < file->section_count; i++) {
        const veld_section *section = file->sections[i];
        size_t offset = (uintptr_t)section->data - (uintptr_t)data;
        if (section->size && offset < size && strstr(section->name, wanted) &&
            (size_t)rand_r(&seed) % ++seen == 0) {
            start = offset;
            length = section->size;
        }
    }
    veld_result_free(result);
    // Headers, and in COFF and Mach-O the symbols and relocations, lie outside the sections.
    if (!length || (!wanted[0] && rand_r(&seed) % 2)) {
        start = (size_t)rand_r(&seed) % size;
        length = size - start < 32 ? size - start : 32;
    }
    LLVMFuzzerMutate(data + start, length, length);
    return size;
}
