#include "elf/arch/rewrites.h"

#include "elf/synthetic/slots.h"

const Replacement *find_replacement(const Link *link, uint32_t type, TlsModel model)
{
    for (const TlsRewrite *row = link->target->tls_rewrites; row && row->type; row++)
        if (row->type == type)
            return model == TLS_LOCAL_EXEC ? &row->local_exec : &row->initial_exec;
    return NULL;
}

bool aim_instruction(const Link *link, uint32_t type, uint8_t *code, uint64_t address, uint64_t target)
{
    const RelocHooks *hooks = link->target->relocs;
    const RelocSpec *spec = reloc_spec(hooks, type);
    return store_operand(link->form, hooks->fields, spec, code,
                         target - reloc_origin(link, spec->base, address));
}

bool rewrite_by_table(const Link *link, RelocSite site, TlsModel model, uint64_t value)
{
    const Replacement *replacement = find_replacement(link, site.reloc->type, model);
    uint8_t *code = site.run->output + site.offset;
    bool big_endian = link->form.big_endian;
    store_uint(code, replacement->code | (load_uint(code, 4, big_endian) & replacement->kept), 4, big_endian);
    return !replacement->type ||
           aim_instruction(link, replacement->type, code, site.run->address + site.offset, value);
}

void emit_words(const Link *link, uint8_t *to, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        store_uint(to + 4 * i, words[i], 4, link->form.big_endian);
}
