// Telling a linker script from other inputs.
#pragma once

#include "base/file.h"

// Judges by the first bytes. UTF-16 counts as text, so that the script parser can name the cause.
static inline bool looks_like_script(Bytes bytes)
{
    enum { SAMPLE_SIZE = 256 };
    if (!text_skip_byte_order_mark(&bytes))
        return true;
    for (size_t i = 0; i < min_u64(bytes.size, SAMPLE_SIZE); i++)
        if (bytes.data[i] < '\t' || (bytes.data[i] > '\r' && bytes.data[i] < ' ') || bytes.data[i] == 0x7f)
            return false;
    return true;
}
