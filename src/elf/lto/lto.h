// Link-time optimisation. A link that has IR among its inputs runs twice.
//
// In the first pass each IR file is replaced by a stand-in that has only its symbols. Once those are
// resolved, the plugin is told their fates and compiles. The second pass is an ordinary link from the start,
// with the generated objects in place of the IR. A link with no IR calls nothing here but lto_new() and
// lto_finish(). All on worker 0, unless noted.
#pragma once

#include "elf/input/inputs.h"

// The state that the passes share.
Lto *lto_new(Arena *arena);
// Closes the plugin, however the link ended.
void lto_finish(Lto *lto);

// ---- Reading inputs. Any thread, one to a file. ----

// Makes bitcode an object with no symbols or sections.
void lto_open_bitcode(Worker *worker, InputFile *file);
// For a file with `ir` set that is being loaded: whether its claims must wait for lto_claim_round().
bool lto_defers_loading(Link *link, InputFile *file);
// For one that is not needed yet: the file that has its symbols. Null if that is for lto_claim_round().
const InputFile *lto_symbols_to_offer(Link *link, Worker *worker, InputFile *file);

// ---- The first pass ----

// Offers the files that the last round deferred to the plugin, and leaves just those in the round, to be
// loaded again. Returns whether there are any.
bool lto_claim_round(Link *link);
// Like lto_symbols_to_offer(), but asks the plugin at once. Null on failure.
const InputFile *lto_symbols_of_member(Link *link, InputFile *file);
// Declares the functions that generated code may call unannounced. Returns whether that needs more members.
bool lto_want_implicit_calls(Link *link);
// After resolution, in either pass. Returns false if the link cannot go on: it has failed, or else
// lto_begin_second_pass() will say that it is to start again.
bool lto_settle(Link *link);

// ---- The second pass, in which link->used_lto is set ----

// Readies `blank`, from which each attempt starts, if `ended` was a first pass that succeeded.
bool lto_begin_second_pass(const Link *ended, Link *blank);
// The link as the first pass left it.
Link *lto_first_pass(const Link *link);
// Before the files are numbered.
void lto_insert_objects(Link *link);
// Before any file is loaded.
void lto_prepare_resolver(Link *link);
// Whether the file's IR has been compiled. Any thread.
bool lto_consumed(const Link *link, FileId id);
// The IR file that defined the name in the first pass, or null.
const InputFile *lto_ir_that_defined(const Link *link, const char *name);
// Makes a round of the archive members that the first pass extracted.
void lto_queue_members(Link *link);
