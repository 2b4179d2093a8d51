#include "elf/load/companion.h"

#include "base/diag.h"
#include "base/file.h"
#include "elf/format.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define FORM ((ElfForm){.is_64 = true})

// The records of gdb's "JIT Compilation Interface". Each companion has a list of one.
enum { JIT_REGISTER = 1, JIT_UNREGISTER = 2 };

typedef struct JitEntry {
    struct JitEntry *next, *previous;
    void *symbol_file;
    uint64_t size;
} JitEntry;

typedef struct DebuggerRecords {
    uint32_t version, action;
    JitEntry *relevant, *first;
    JitEntry entry; // not part of gdb's descriptor
} DebuggerRecords;

// The file's sections, in order. Addresses equal file offsets, and DYNAMIC starts the writable segment.
enum { SYMBOLS = 1, NAMES, HASH, RELOCS, CODE, DYNAMIC, DATA, TEMPLATE, SECTION_NAMES, SECTION_COUNT };
enum { SEGMENT_COUNT = 5, FIXED_SYMBOLS = 3, FIXED_TAGS = 9 };

typedef struct {
    Arena *arena;
    const CompanionPlan *plan;
    TextBuffer names;
    VEC(ElfSymbol) symbols;
    ElfSection sections[SECTION_COUNT];
    uint64_t size;
    uint8_t *bytes;
} Builder;

static uint32_t add_name(Builder *builder, const char *name)
{
    uint32_t offset = builder->names.count;
    text_append(builder->arena, &builder->names, name, strlen(name) + 1);
    return offset;
}

static void place(Builder *builder, unsigned index, uint32_t type, uint64_t flags, uint64_t size,
                  uint64_t alignment)
{
    ElfSection *section = &builder->sections[index];
    uint64_t offset = align_up(builder->size, alignment);
    *section =
        (ElfSection){section->name, type, SHF_ALLOC | flags, offset, offset, size, .alignment = alignment};
    builder->size = offset + size;
}

static void lay_out(Builder *builder)
{
    const CompanionPlan *plan = builder->plan;
    ElfSection *sections = builder->sections;
    uint64_t symbol_count = builder->symbols.count;
    builder->size = sizeof(ElfHeader) + SEGMENT_COUNT * sizeof(ElfSegment) + sizeof builder->sections;
    place(builder, SYMBOLS, SHT_DYNSYM, 0, symbol_count * sizeof(ElfSymbol), 8);
    place(builder, NAMES, SHT_STRTAB, 0, builder->names.count, 1);
    place(builder, HASH, SHT_HASH, 0, 4 * (3 + symbol_count), 8);
    place(builder, RELOCS, SHT_PROGBITS, 0, plan->relocs.count * sizeof(ElfReloc), 8);
    place(builder, CODE, SHT_PROGBITS, SHF_EXECINSTR, 16, 16);
    place(builder, DYNAMIC, SHT_DYNAMIC, SHF_WRITE, (FIXED_TAGS + plan->libraries.count) * sizeof(Elf64_Dyn),
          PAGE);
    place(builder, DATA, SHT_PROGBITS, SHF_WRITE, sizeof(DebuggerRecords) + 16 * (uint64_t)plan->relocs.count,
          16);
    place(builder, TEMPLATE, SHT_PROGBITS, SHF_WRITE | SHF_TLS, plan->tls_template.size, plan->tls_alignment);
    sections[SECTION_NAMES] = (ElfSection){sections[SECTION_NAMES].name, SHT_STRTAB,
                                           .offset = sections[NAMES].offset, .size = sections[NAMES].size};
    sections[SYMBOLS].link = sections[DYNAMIC].link = NAMES;
    sections[SYMBOLS].info = 1;
    sections[SYMBOLS].entry_size = sizeof(ElfSymbol);
    sections[HASH].link = SYMBOLS;
    sections[HASH].entry_size = 4;
    sections[DYNAMIC].entry_size = sizeof(Elf64_Dyn);
}

static ElfSegment segment_over(uint32_t type, uint32_t flags, uint64_t start, uint64_t size,
                               uint64_t alignment)
{
    return (ElfSegment){type, flags, start, start, start, size, size, alignment};
}

static void write_headers(const Builder *builder)
{
    const CompanionPlan *plan = builder->plan;
    const ElfSection *sections = builder->sections;
    uint64_t writable = sections[DYNAMIC].offset;
    ElfSegment segments[SEGMENT_COUNT] = {
        segment_over(PT_LOAD, plan->symbol_file.size ? PF_R | PF_X : PF_R, 0,
                     sections[CODE].offset + sections[CODE].size, PAGE),
        segment_over(PT_LOAD, PF_R | PF_W, writable, builder->size - writable, PAGE),
        segment_over(PT_DYNAMIC, PF_R | PF_W, writable, sections[DYNAMIC].size, 8),
        segment_over(PT_GNU_STACK, PF_R | PF_W, 0, 0, 16), // without it, the stacks would become executable
        segment_over(plan->tls_size ? PT_TLS : PT_NULL, PF_R, sections[TEMPLATE].offset,
                     sections[TEMPLATE].size, plan->tls_alignment),
    };
    segments[SEGMENT_COUNT - 1].memory_size = plan->tls_size;
    ElfHeader header = elf_new_header(FORM, ET_DYN, EM_X86_64);
    header.program_headers = sizeof header;
    header.program_header_size = sizeof(ElfSegment);
    header.program_header_count = SEGMENT_COUNT;
    header.section_headers = sizeof header + sizeof segments;
    header.section_header_size = sizeof(ElfSection);
    header.section_count = SECTION_COUNT;
    header.section_names_index = SECTION_NAMES;
    memcpy(mempcpy(mempcpy(builder->bytes, &header, sizeof header), segments, sizeof segments), sections,
           sizeof builder->sections);
}

static uint8_t *fill(const Builder *builder, unsigned section, const void *bytes, size_t size)
{
    uint8_t *start = builder->bytes + builder->sections[section].offset;
    return size ? mempcpy(start, bytes, size) : start;
}

static void write_dynamic_section(const Builder *builder, const uint32_t *library_names)
{
    const ElfSection *sections = builder->sections;
    const Elf64_Dyn fixed[FIXED_TAGS - 1] = {
        {DT_SYMTAB, {sections[SYMBOLS].address}}, {DT_SYMENT, {sizeof(ElfSymbol)}},
        {DT_STRTAB, {sections[NAMES].address}},   {DT_STRSZ, {sections[NAMES].size}},
        {DT_HASH, {sections[HASH].address}},      {DT_RELA, {sections[RELOCS].address}},
        {DT_RELASZ, {sections[RELOCS].size}},     {DT_RELAENT, {sizeof(ElfReloc)}},
    };
    uint8_t *next = fill(builder, DYNAMIC, fixed, sizeof fixed);
    for (uint32_t i = 0; i < builder->plan->libraries.count; i++)
        next = mempcpy(next, &(Elf64_Dyn){DT_NEEDED, {library_names[i]}}, sizeof(Elf64_Dyn));
}

static void build(Builder *builder)
{
    static const char section_names[SECTION_COUNT][12] = {
        "", ".dynsym", ".dynstr", ".hash", ".relocs", ".text", ".dynamic", ".data", ".tdata", ".shstrtab"};
    const CompanionPlan *plan = builder->plan;
    Arena *arena = builder->arena;
    for (unsigned i = 0; i < SECTION_COUNT; i++)
        builder->sections[i].name = add_name(builder, section_names[i]);
    uint32_t *library_names = NEW_ARRAY(arena, uint32_t, plan->libraries.count);
    for (uint32_t i = 0; i < plan->libraries.count; i++)
        library_names[i] = add_name(builder, plan->libraries.items[i]);

    VEC_PUSH(arena, &builder->symbols, (ElfSymbol){0});
    VEC_PUSH(arena, &builder->symbols,
             (ElfSymbol){add_name(builder, "__jit_debug_register_code"),
                         elf_symbol_info(STB_GLOBAL, STT_FUNC), .section = CODE, .size = 5});
    VEC_PUSH(arena, &builder->symbols,
             (ElfSymbol){add_name(builder, "__jit_debug_descriptor"), elf_symbol_info(STB_GLOBAL, STT_OBJECT),
                         .section = DATA, .size = offsetof(DebuggerRecords, entry)});
    ElfReloc *relocs = NEW_ARRAY(arena, ElfReloc, plan->relocs.count);
    for (uint32_t i = 0; i < plan->relocs.count; i++) {
        const CompanionReloc *from = &plan->relocs.items[i];
        relocs[i] = (ElfReloc){
            .type = from->type, .symbol = from->symbol ? builder->symbols.count : 0, .addend = from->addend};
        if (from->symbol)
            VEC_PUSH(arena, &builder->symbols,
                     (ElfSymbol){add_name(builder, from->symbol),
                                 elf_symbol_info(from->is_weak ? STB_WEAK : STB_GLOBAL, STT_TLS)});
    }

    lay_out(builder);
    for (unsigned i = 1; i < FIXED_SYMBOLS; i++)
        builder->symbols.items[i].value = builder->sections[builder->symbols.items[i].section].address;
    for (uint32_t i = 0; i < plan->relocs.count; i++)
        relocs[i].offset = builder->sections[DATA].address + sizeof(DebuggerRecords) + 16 * (uint64_t)i;
    builder->bytes = NEW_ARRAY(arena, uint8_t, builder->size);
    write_headers(builder);
    fill(builder, SYMBOLS, builder->symbols.items, builder->sections[SYMBOLS].size);
    fill(builder, NAMES, builder->names.items, builder->names.count);
    // Its one bucket is empty, so that nothing is ever bound to these symbols.
    fill(builder, HASH, (const uint32_t[]){1, builder->symbols.count}, 8);
    fill(builder, RELOCS, relocs, builder->sections[RELOCS].size);
    fill(builder, CODE, "\xf3\x0f\x1e\xfa\xc3", 5); // endbr64; ret
    write_dynamic_section(builder, library_names);
    fill(builder, DATA, &(DebuggerRecords){.version = 1}, sizeof(DebuggerRecords));
    fill(builder, TEMPLATE, plan->tls_template.data, plan->tls_template.size);
}

// The path has the process's number because a debugger opens it too. The loader knows libraries by their
// paths, so the descriptor stays open for as long as the library is loaded.
static void *open_as_library(int *descriptor, const char *process)
{
    for (;;) {
        char path[64] = "/proc/";
        (void)snprintf(path + strlen(path), sizeof path - strlen(path), "%s/fd/%d", process, *descriptor);
        void *namesake = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        if (!namesake)
            return dlopen(path, RTLD_NOW | RTLD_LOCAL);
        dlclose(namesake);
        int higher = fcntl(*descriptor, F_DUPFD_CLOEXEC, *descriptor + 1);
        if (higher < 0)
            return NULL;
        close(*descriptor);
        *descriptor = higher;
    }
}

static void tell_debugger(const Companion *companion, uint32_t action)
{
    DebuggerRecords *records = companion->debugger;
    records->action = action;
    records->relevant = &records->entry;
    records->first = action == JIT_REGISTER ? &records->entry : NULL;
    companion->notify_debugger();
}

static const char *open_companion(const Builder *builder, Companion *companion)
{
    char process[24] = {0};
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        return "/proc is not mounted";
    int descriptor = memfd_create("veld", MFD_CLOEXEC);
    if (descriptor < 0)
        return describe_errno(builder->arena, errno);
    int error = write_stream(descriptor, builder->bytes, builder->size);
    void *handle = error ? NULL : open_as_library(&descriptor, process);
    if (handle) {
        *companion = (Companion){handle, descriptor};
        return NULL;
    }
    close(descriptor);
    // The loader's message starts with the companion's path, which would mean nothing to the reader.
    const char *cause = error ? NULL : dlerror(), *colon = cause ? strstr(cause, ": ") : NULL;
    return cause ? arena_format(builder->arena, "%s", colon ? colon + 2 : cause)
                 : describe_errno(builder->arena, error ? error : EMFILE);
}

const char *companion_load(Worker *worker, const CompanionPlan *plan, Companion *companion)
{
    Builder builder = {&worker->arena, plan};
    build(&builder);
    const char *failure = open_companion(&builder, companion);
    struct link_map *module = NULL;
    if (failure || dlinfo(companion->handle, RTLD_DI_LINKMAP, &module) != 0)
        return failure ? failure : "the system's loader does not say where it put a library";
    uint8_t *base = (uint8_t *)module->l_ld - builder.sections[DYNAMIC].address;
    DebuggerRecords *records = (DebuggerRecords *)(void *)(base + builder.sections[DATA].address);
    companion->results = (const uint64_t *)(records + 1);
    if (!plan->symbol_file.size)
        return NULL;

    void *copy = malloc(plan->symbol_file.size);
    if (!copy)
        arena_out_of_memory(&worker->arena);
    records->entry.symbol_file = memcpy(copy, plan->symbol_file.data, plan->symbol_file.size);
    records->entry.size = plan->symbol_file.size;
    companion->debugger = records;
    companion->notify_debugger = (void (*)(void))(void *)(base + builder.sections[CODE].address);
    tell_debugger(companion, JIT_REGISTER);
    return NULL;
}

void companion_unload(Companion *companion)
{
    if (companion->debugger) {
        JitEntry *entry = &companion->debugger->entry;
        tell_debugger(companion, JIT_UNREGISTER);
        // gdb takes its breakpoints out of code that has gone only when it next reads a file, by which time
        // the memory may be another image's. An empty file makes it do so now.
        *(ElfHeader *)entry->symbol_file = elf_new_header(FORM, ET_DYN, EM_X86_64);
        entry->size = sizeof(ElfHeader);
        tell_debugger(companion, JIT_REGISTER);
        tell_debugger(companion, JIT_UNREGISTER);
        free(entry->symbol_file);
    }
    if (companion->handle) {
        dlclose(companion->handle);
        close(companion->descriptor);
    }
    *companion = (Companion){0};
}
