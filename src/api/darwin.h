// veld_link() for ld64's command line.
#pragma once

#include "toolchain/job.h"

bool link_darwin(Job *job);
