// A static library of the job's input files.
#pragma once

#include "toolchain/job.h"

bool make_static_library(Job *job);
