// How many processors this process may use.
#pragma once

#include <stdint.h>

// The least of `wanted`, the CPU affinity and the control group's quota. At least 1.
uint32_t cpus_available(uint32_t wanted);
