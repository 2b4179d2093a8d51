// The output file of an incremental link, and getting a patch into it safely.
//
// A file is patched only while it is out of sight, under OUTPUT.veld-patching, and only if nothing else
// has it open, mapped or linked. Otherwise a copy is patched. The state is unsealed throughout, so a kill
// at any moment leaves the old output or none, and makes the next link a full one.
//
// Some builds delete the output before each link. For those, OUTPUT.veld-image is a second name for it.
// cargo also keeps a name of its own, so the image is never free to be patched. The one before it is, by
// then: it is kept as OUTPUT.veld-spare, and takes the last patch's pages along with the new ones.
//
// Other builds touch the output, as CMake's makefiles do to a library with a version. For those the state
// has a hash of the whole file.
#pragma once

#include "elf/relink/relink.h"

typedef struct {
    const char *output, *state, *image, *spare, *work; // paths
    int state_descriptor;                              // locked
    int descriptor; // of the file that the state describes, once it is open
    bool is_writable;
    bool has_output, has_image; // the names that are that file's
    bool was_deleted;
    bool was_touched; // it is the same file, of the same size, with other times
} Image;

// Opens and locks the state, creating it if need be. Returns what stops that, or null.
const char *image_lock(Worker *worker, Image *image, const char *output);
// Removes a state that is empty.
void image_unlock(Worker *worker, Image *image);
// Whether the output is still the file that the state describes.
bool image_check(Relink *relink, Image *image);
bool image_map(Relink *relink, Image *image);
void image_unmap(Relink *relink, Image *image);
// These end a relink: the output is in place, with a new time, and the state is sealed.
bool image_reuse(Relink *relink, Image *image);
bool image_commit(Relink *relink, Image *image, uint64_t *written);

// After a full link: removes the files that are left over, and gives the output its time and, if asked,
// its second name.
void image_start_afresh(const Image *image, bool is_prepared, bool keeps_image);
// After a link that failed, whose output the compiler driver will delete.
void image_keep(const Image *image);
