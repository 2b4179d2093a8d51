// TLS sequences that are made cheaper one instruction at a time, described as data.
#pragma once

#include "elf/reloc/policy.h"

// The instruction becomes `code`, with the `kept` bits of the old one, and takes a relocation of `type`.
typedef struct {
    uint32_t code, type, kept;
} Replacement;

// A table ends with a row of zeros.
struct TlsRewrite {
    uint32_t type;
    Replacement local_exec, initial_exec;
};

// Null if the target's table has no row for the type.
const Replacement *find_replacement(const Link *link, uint32_t type, TlsModel model);

// For RelocModel.rewrite_tls.
bool rewrite_by_table(const Link *link, RelocSite site, TlsModel model, uint64_t value);

// Fills in the field of a relocation of this type, in code that the linker makes or rewrites. `target`
// is the relocation's term and addend. Returns whether it fits.
bool aim_instruction(const Link *link, uint32_t type, uint8_t *code, uint64_t address, uint64_t target);

// Stores 32-bit instructions in the output's byte order.
void emit_words(const Link *link, uint8_t *to, const uint32_t *words, size_t count);
#define EMIT(link, to, ...)                                                                                  \
    emit_words(link, to, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4)
