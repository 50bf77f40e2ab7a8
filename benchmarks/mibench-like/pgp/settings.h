// config.txt, and the messages on standard error whose amount it sets.
#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdint.h>

// Lines of `keyword = value`. The one keyword is Verbose: 0, 1 for reports, or 2 for traces too.
void read_settings(const char* name);

__attribute__((format(printf, 1, 2))) void report(const char* format, ...);
__attribute__((format(printf, 1, 2))) void trace(const char* format, ...);
// Seconds since 1970 as text, which lasts until the next call.
const char* date_text(uint32_t seconds);

#endif
