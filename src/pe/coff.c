#include "pe/coff.h"

uint64_t coff_long_name_offset(const char *field)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t offset = 0;
    if (field[1] != '/') {
        for (unsigned i = 1; i < COFF_NAME_SIZE && field[i] >= '0' && field[i] <= '9'; i++)
            offset = offset * 10 + (uint64_t)(field[i] - '0');
        return offset;
    }
    for (unsigned i = 2; i < COFF_NAME_SIZE; i++) {
        const char *digit = memchr(digits, field[i], sizeof digits - 1);
        if (!digit)
            return UINT64_MAX;
        offset = offset * 64 + (uint64_t)(digit - digits);
    }
    return offset;
}
