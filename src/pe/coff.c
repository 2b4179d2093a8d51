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

bool coff_is_known_machine(uint16_t machine)
{
    return machine == COFF_MACHINE_I386 || machine == COFF_MACHINE_ARMNT || machine == COFF_MACHINE_AMD64 ||
           machine == COFF_MACHINE_ARM64EC || machine == COFF_MACHINE_ARM64X || machine == COFF_MACHINE_ARM64;
}

bool is_pe_image(Bytes bytes)
{
    if (bytes.size < PE_SIGNATURE_POINTER + 4 || !bytes_start_with(bytes, "MZ"))
        return false;
    uint32_t signature = load_le32(bytes.data + PE_SIGNATURE_POINTER);
    return range_fits(signature, 4, bytes.size) && memcmp(bytes.data + signature, "PE\0", 4) == 0;
}

// An object has no magic number. Big objects start as import records do.
bool is_coff_file(Bytes bytes)
{
    if (bytes.size < sizeof(CoffHeader))
        return false;
    const CoffImportHeader *import = (const CoffImportHeader *)bytes.data;
    const CoffHeader *header = (const CoffHeader *)bytes.data;
    return !import->zero && import->all_ones == UINT16_MAX
               ? coff_is_known_machine(import->machine)
               : coff_is_known_machine(header->machine) && !header->optional_header_size;
}
