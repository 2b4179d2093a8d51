// One file's part in resolution: interning its names and staking its claims. Any thread, one to a file.
// The functions that return bool return false only if the name table must grow first.
#pragma once

#include "elf/input/inputs.h"

// Offers the names in an archive's index.
bool offer_index(Link *link, Worker *worker, const Input *archive);
// Offers the names that an opened object defines.
bool offer_object(Link *link, Worker *worker, const InputFile *file);

// Checks an opened object's global symbols and counts its commons. Returns false if it is damaged.
bool check_object_symbols(const Link *link, Worker *worker, InputFile *file);
bool claim_object(Link *link, Worker *worker, InputFile *file);
bool claim_library(Link *link, Worker *worker, InputFile *file);

// How strongly an object's symbol defines its name; STRENGTH_NONE for a reference.
Strength object_symbol_strength(const Link *link, const ElfSymbol *symbol);
// Whether a library's symbol is a definition that a plain reference can bind to.
bool library_symbol_is_default(const Link *link, const InputFile *file, uint32_t index);
