#pragma once

#define VELD_VERSION "0.1.0"
