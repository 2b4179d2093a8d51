// Writing a Unix archive with an index, in GNU's form, with no dates or owners.
#pragma once

#include "base/runtime.h"

typedef struct {
    const char *name;
    Bytes bytes;
    TextList symbols; // that it defines, for the index
} NewMember;

// Reports failure.
bool archive_write(Worker *worker, const char *path, const NewMember *members, size_t count);
