// Running an outside linker or archiver.
#pragma once

// The command's run_tool callback.
int run_outside_tool(void *context, const char *const *argv, int quiet);
