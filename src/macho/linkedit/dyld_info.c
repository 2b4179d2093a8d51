// dyld's older encoding of fixups: programs of opcodes, each with a small operand in its low half.
#include "base/sort.h"
#include "macho/linkedit/fixups.h"
#include "macho/linkedit/stream.h"

enum {
    REBASE_SET_TYPE = 0x10,
    REBASE_SET_SEGMENT = 0x20,
    REBASE_ADD_ADDRESS = 0x30,
    REBASE_ADD_POINTERS = 0x40,
    REBASE_FEW_TIMES = 0x50,
    REBASE_TIMES = 0x60,
    REBASE_TIMES_SKIPPING = 0x80,
};

enum {
    BIND_SET_SMALL_ORDINAL = 0x10,
    BIND_SET_ORDINAL = 0x20,
    BIND_SET_SPECIAL_ORDINAL = 0x30,
    BIND_SET_SYMBOL = 0x40,
    BIND_SET_TYPE = 0x50,
    BIND_SET_ADDEND = 0x60,
    BIND_SET_SEGMENT = 0x70,
    BIND_ADD_ADDRESS = 0x80,
    BIND_NOW = 0x90,
};

enum { OPCODE_DONE = 0, TYPE_POINTER = 1, LARGEST_OPERAND = 15, POINTER_SIZE = 8 };
enum { SYMBOL_WEAK_IMPORT = 1, SYMBOL_OVERRIDES = 8 };

// A program being written, and what dyld's registers will hold at its end.
typedef struct {
    Arena *arena;
    const FixupTable *table;
    TextBuffer out;
    const FixupSegment *segment;
    uint64_t address;
    int64_t addend;
} Program;

static void emit(Program *program, unsigned opcode)
{
    stream_byte(program->arena, &program->out, opcode);
}

static void emit_with(Program *program, unsigned opcode, uint64_t operand)
{
    emit(program, opcode);
    append_uleb128(program->arena, &program->out, operand);
}

static bool holds(const FixupSegment *segment, uint64_t address)
{
    return segment && address - segment->address < segment->size;
}

static void move_to(Program *program, uint64_t address, bool rebases)
{
    uint64_t distance = address - program->address;
    if (!holds(program->segment, address) || address < program->address) {
        uint32_t index = 0;
        while (index + 1 < program->table->segment_count && !holds(&program->table->segments[index], address))
            index++;
        program->segment = &program->table->segments[index];
        emit_with(program, (rebases ? REBASE_SET_SEGMENT : BIND_SET_SEGMENT) | index,
                  address - program->segment->address);
    } else if (rebases && distance && !(distance % POINTER_SIZE) &&
               distance / POINTER_SIZE <= LARGEST_OPERAND) {
        emit(program, REBASE_ADD_POINTERS | (unsigned)(distance / POINTER_SIZE));
    } else if (distance) {
        emit_with(program, rebases ? REBASE_ADD_ADDRESS : BIND_ADD_ADDRESS, distance);
    }
    program->address = address;
}

static Bytes finish(Program *program)
{
    if (program->out.count)
        emit(program, OPCODE_DONE);
    return stream_finish(program->arena, &program->out);
}

static bool is_own_weak_definition(const FixupImport *import)
{
    return import->coalesces && import->ordinal == ORDINAL_SELF;
}

static Bytes build_rebases(Arena *arena, const FixupTable *table)
{
    uint64_t *addresses = NEW_ARRAY(arena, uint64_t, table->fixup_count);
    size_t count = 0;
    for (size_t i = 0; i < table->fixup_count; i++)
        if (table->fixups[i].import == FIXUP_REBASE ||
            is_own_weak_definition(&table->imports[table->fixups[i].import]))
            addresses[count++] = table->fixups[i].address;

    Program program = {arena, table};
    if (count)
        emit(&program, REBASE_SET_TYPE | TYPE_POINTER);
    for (size_t i = 0, run; i < count; i += run) {
        move_to(&program, addresses[i], true);
        uint64_t step = i + 1 < count ? addresses[i + 1] - addresses[i] : 0;
        for (run = 1; i + run < count && addresses[i + run] - addresses[i + run - 1] == step &&
                      holds(program.segment, addresses[i + run]);)
            run++;
        if (step > POINTER_SIZE && run > 2) {
            // The last is left for the next round, so that the address never passes it.
            emit_with(&program, REBASE_TIMES_SKIPPING, --run);
            append_uleb128(arena, &program.out, step - POINTER_SIZE);
            program.address += run * step;
            continue;
        }
        run = step == POINTER_SIZE ? run : 1;
        if (run <= LARGEST_OPERAND)
            emit(&program, REBASE_FEW_TIMES | (unsigned)run);
        else
            emit_with(&program, REBASE_TIMES, run);
        program.address += run * POINTER_SIZE;
    }
    return finish(&program);
}

static void set_ordinal(Program *program, int32_t ordinal)
{
    if (ordinal <= 0)
        emit(program, BIND_SET_SPECIAL_ORDINAL | ((unsigned)ordinal & LARGEST_OPERAND));
    else if (ordinal <= LARGEST_OPERAND)
        emit(program, BIND_SET_SMALL_ORDINAL | (unsigned)ordinal);
    else
        emit_with(program, BIND_SET_ORDINAL, (uint64_t)ordinal);
}

static void set_symbol(Program *program, const char *name, unsigned flags)
{
    emit(program, BIND_SET_SYMBOL | flags);
    stream_text(program->arena, &program->out, name);
}

// The fixups of one import, or a strong definition that has none.
typedef struct {
    const char *name;
    const FixupImport *import; // null for a strong definition
    const uint64_t *keys;      // the low half of each is an index of a fixup
    size_t count;
} Group;

typedef VEC(Group) GroupList;

static void bind_group(Program *program, const Group *group)
{
    emit(program, BIND_SET_TYPE | TYPE_POINTER);
    for (size_t i = 0; i < group->count; i++) {
        const Fixup *fixup = &program->table->fixups[(uint32_t)group->keys[i]];
        if (fixup->addend != program->addend) {
            emit(program, BIND_SET_ADDEND);
            stream_sleb128(program->arena, &program->out, fixup->addend);
            program->addend = fixup->addend;
        }
        move_to(program, fixup->address, false);
        emit(program, BIND_NOW);
        program->address += POINTER_SIZE;
    }
}

static GroupList group_by_import(Arena *arena, const FixupTable *table)
{
    VEC(uint64_t) keys = {0};
    for (uint32_t i = 0; i < table->fixup_count; i++)
        if (table->fixups[i].import != FIXUP_REBASE)
            VEC_PUSH(arena, &keys, (uint64_t)table->fixups[i].import << 32 | i);
    GroupList groups = {0};
    if (keys.count)
        sort_by_high_half(keys.items, NEW_ARRAY(arena, uint64_t, keys.count), keys.count);
    VEC_EACH (key, &keys) {
        const FixupImport *import = &table->imports[*key >> 32];
        if (!groups.count || VEC_LAST(&groups)->import != import)
            VEC_PUSH(arena, &groups, (Group){import->name, import, key});
        VEC_LAST(&groups)->count++;
    }
    return groups;
}

static Bytes build_binds(Arena *arena, const FixupTable *table, const GroupList *groups)
{
    Program program = {arena, table};
    const FixupImport *last = NULL;
    VEC_EACH (group, groups) {
        if (is_own_weak_definition(group->import))
            continue;
        if (!last || last->ordinal != group->import->ordinal)
            set_ordinal(&program, group->import->ordinal);
        last = group->import;
        set_symbol(&program, group->name, last->is_weak_import ? SYMBOL_WEAK_IMPORT : 0);
        bind_group(&program, group);
    }
    return finish(&program);
}

static int compare_groups(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(((const Group *)a)->name, ((const Group *)b)->name);
}

// dyld merges these programs of all images, so they must be in order of name.
static Bytes build_weak_binds(Arena *arena, const FixupTable *table, const GroupList *all,
                              const TextList *overriding)
{
    GroupList groups = {0};
    VEC_EACH (name, overriding)
        VEC_PUSH(arena, &groups, (Group){*name});
    VEC_EACH (group, all)
        if (group->import->coalesces)
            VEC_PUSH(arena, &groups, *group);
    sort_stable(arena, groups.items, groups.count, sizeof(Group), compare_groups, NULL);
    Program program = {arena, table};
    VEC_EACH (group, &groups) {
        set_symbol(&program, group->name, group->import ? 0 : SYMBOL_OVERRIDES);
        if (group->import)
            bind_group(&program, group);
    }
    return finish(&program);
}

DyldInfo dyld_info_build(Arena *arena, const FixupTable *table, const TextList *overriding)
{
    GroupList groups = group_by_import(arena, table);
    return (DyldInfo){build_rebases(arena, table), build_binds(arena, table, &groups),
                      build_weak_binds(arena, table, &groups, overriding)};
}

uint32_t dyld_info_add_lazy_bind(Arena *arena, TextBuffer *stream, const FixupTable *table, uint64_t address,
                                 const FixupImport *import)
{
    uint32_t offset = stream->count;
    Program program = {arena, table, *stream};
    move_to(&program, address, false);
    set_ordinal(&program, import->ordinal);
    set_symbol(&program, import->name, import->is_weak_import ? SYMBOL_WEAK_IMPORT : 0);
    emit(&program, BIND_NOW);
    emit(&program, OPCODE_DONE);
    *stream = program.out;
    return offset;
}
