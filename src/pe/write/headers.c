#include "pe/arch/target.h"
#include "pe/layout/layout.h"
#include "pe/synthetic/tables.h"
#include "pe/write/write.h"

#define DOS_HEADER_SIZE 64
// Windows' library for images, which signing and debugging tools use, refuses a linker older than 2.5.
#define LINKER_VERSION 14

static uint32_t optional_header_size(const PeLink *link)
{
    return pe_directories_offset(link->target->word_size == 8) +
           PE_DIRECTORY_COUNT * (uint32_t)sizeof(PeDirectory);
}

uint64_t pe_headers_size(const PeLink *link, uint32_t section_count)
{
    return PE_HEADER_OFFSET + 4 + sizeof(CoffHeader) + optional_header_size(link) +
           section_count * sizeof(CoffSection);
}

// A DOS program that prints the text up to the $. What follows tells which linker made the image.
static void write_dos_stub(uint8_t *to)
{
    static const uint16_t header[] = {
        'M' | 'Z' << 8,
        PE_HEADER_OFFSET, // bytes in the last page
        1,                // pages
        0,                // relocations
        DOS_HEADER_SIZE / 16,
        16,                     // the least spare memory, in paragraphs
        0xffff,                 // and the most
        0,                      // %ss
        256,                    // %sp
        [12] = DOS_HEADER_SIZE, // where relocations would be
        [PE_SIGNATURE_POINTER / 2] = PE_HEADER_OFFSET,
    };
    static const char program[] = "\x0e\x1f"     // push %cs; pop %ds
                                  "\xba\x0e\x00" // mov $text, %dx
                                  "\xb4\x09"     // mov $PRINT, %ah
                                  "\xcd\x21"     // int $0x21
                                  "\xb8\x01\x4c" // mov $(EXIT << 8 | 1), %ax
                                  "\xcd\x21"     // int $0x21
                                  "This program cannot be run in DOS mode.\r\n$\0veld";
    _Static_assert(DOS_HEADER_SIZE + sizeof program <= PE_HEADER_OFFSET, "the stub must fit");
    memcpy(to, header, sizeof header);
    memcpy(to + DOS_HEADER_SIZE, program, sizeof program);
}

static uint16_t file_flags(const PeLink *link, const PeSymbolTable *symbols)
{
    const PeImage *image = &link->image;
    bool is_64 = link->target->word_size == 8;
    Choice large = link->options->pe.large_address_aware;
    bool has_debug_data = link->outputs.count && VEC_LAST(&link->outputs)->is_debug;
    return (uint16_t)(COFF_FILE_EXECUTABLE | COFF_FILE_LINE_NUMBERS_STRIPPED |
                      (image->is_dll ? COFF_FILE_DLL : 0) | (is_64 ? 0 : COFF_FILE_32_BIT) |
                      ((large ? large == CHOICE_YES : is_64) ? COFF_FILE_LARGE_ADDRESS_AWARE : 0) |
                      (image->has_base_relocs ? 0 : COFF_FILE_RELOCS_STRIPPED) |
                      (has_debug_data ? 0 : COFF_FILE_DEBUG_STRIPPED) |
                      (symbols->count ? 0 : COFF_FILE_LOCAL_SYMBOLS_STRIPPED));
}

static PeDirectory directory_of_groups(const PeLink *link, PeGroup first, PeGroup last)
{
    uint32_t start = link->layout->spans[first].start, end = link->layout->spans[last].end;
    return start < end ? (PeDirectory){start, end - start} : (PeDirectory){0};
}

static void write_directories(const PeLink *link, PeDirectory *directories)
{
    const PeTables *tables = link->tables;
    directories[PE_DIRECTORY_EXPORTS] = directory_of_groups(link, PE_GROUP_EXPORTS, PE_GROUP_EXPORTS);
    directories[PE_DIRECTORY_IMPORTS] =
        directory_of_groups(link, PE_GROUP_IMPORT_DESCRIPTORS, PE_GROUP_IMPORT_DESCRIPTORS_END);
    directories[PE_DIRECTORY_RESOURCES] = directory_of_groups(link, PE_GROUP_RESOURCES, PE_GROUP_RESOURCES);
    directories[PE_DIRECTORY_EXCEPTIONS] = directory_of_groups(link, PE_GROUP_PDATA, PE_GROUP_PDATA);
    directories[PE_DIRECTORY_BASE_RELOCS] =
        directory_of_groups(link, PE_GROUP_BASE_RELOCS, PE_GROUP_BASE_RELOCS);
    directories[PE_DIRECTORY_IMPORT_ADDRESSES] =
        directory_of_groups(link, PE_GROUP_IMPORT_ADDRESSES, PE_GROUP_IMPORT_ADDRESSES);
    directories[PE_DIRECTORY_TLS] = tables->tls;
    directories[PE_DIRECTORY_LOAD_CONFIG] = tables->load_config;
    if (tables->build_id)
        directories[PE_DIRECTORY_DEBUG] = (PeDirectory){tables->build_id->rva, sizeof(PeDebugDirectory)};
    if (tables->delay_descriptors)
        directories[PE_DIRECTORY_DELAY_IMPORTS] =
            (PeDirectory){tables->delay_descriptors->rva, tables->delay_descriptors->size};
}

static void add_up_sections(const PeLink *link, PeOptionalHeader *header)
{
    uint32_t data_start = 0;
    VEC_EACH (output, &link->outputs) {
        uint32_t size = (uint32_t)align_up(output->size, link->image.file_alignment);
        if (output->flags & COFF_SECTION_CODE) {
            header->code_size += size;
            header->code_start = header->code_start ? header->code_start : output->rva;
        } else if (output->flags & COFF_SECTION_ZEROS) {
            header->zeros_size += size;
        } else if (!output->is_debug) {
            header->data_size += size;
            data_start = data_start ? data_start : output->rva;
        }
    }
    if (link->target->word_size == 4) {
        header->data_start = data_start;
        header->base_32 = (uint32_t)link->image.base;
    }
}

static void write_optional_header(const PeLink *link, uint8_t *to)
{
    const PeImage *image = &link->image;
    unsigned word_size = link->target->word_size;
    uint64_t entry = image->entry_address;
    *(PeOptionalHeader *)to = (PeOptionalHeader){word_size == 8 ? PE_MAGIC_64 : PE_MAGIC_32,
                                                 LINKER_VERSION,
                                                 0,
                                                 .entry = entry ? (uint32_t)(entry - image->base) : 0,
                                                 .base_64 = image->base,
                                                 .section_alignment = image->section_alignment,
                                                 image->file_alignment,
                                                 image->os_major,
                                                 image->os_minor,
                                                 image->image_major,
                                                 image->image_minor,
                                                 image->subsystem_major,
                                                 image->subsystem_minor,
                                                 .image_size = image->size,
                                                 image->headers_size,
                                                 .subsystem = image->subsystem,
                                                 image->dll_flags};
    add_up_sections(link, (PeOptionalHeader *)to);
    const uint64_t sizes[] = {image->stack_reserve, image->stack_commit, image->heap_reserve,
                              image->heap_commit};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        store_uint(to + sizeof(PeOptionalHeader) + i * word_size, sizes[i], word_size, false);
    to += pe_directories_offset(word_size == 8);
    store_le32(to - 4, PE_DIRECTORY_COUNT);
    write_directories(link, (PeDirectory *)to);
}

void pe_write_headers(const PeLink *link, const PeSymbolTable *symbols, uint8_t *to)
{
    write_dos_stub(to);
    to = mempcpy(to + PE_HEADER_OFFSET, "PE\0", 4);
    *(CoffHeader *)to = (CoffHeader){link->target->machine,    (uint16_t)link->outputs.count,
                                     link->image.time_stamp,   symbols->offset,
                                     symbols->count,           (uint16_t)optional_header_size(link),
                                     file_flags(link, symbols)};
    write_optional_header(link, to + sizeof(CoffHeader));
    CoffSection *headers = (CoffSection *)(to + sizeof(CoffHeader) + optional_header_size(link));
    for (uint32_t i = 0; i < link->outputs.count; i++) {
        const PeOutput *output = &link->outputs.items[i];
        const char *name = symbols->name_offsets[i]
                               ? arena_format(link->arena, "/%u", symbols->name_offsets[i])
                               : output->name;
        headers[i] = (CoffSection){
            "", output->size, output->rva, output->file_size, output->offset, .flags = output->flags};
        memcpy(headers[i].name, name, strnlen(name, COFF_NAME_SIZE));
    }
}
