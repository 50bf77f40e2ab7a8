#include "settings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "files.h"

static long verbosity = 1;

void read_settings(const char* name) {
    static const char separators[] = " \t=\r\n";
    if (!file_exists(name)) {
        return;
    }
    FILE* file = open_file(name, "r");
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char* keyword = strtok(line, separators);
        if (!keyword || keyword[0] == '#') {
            continue;
        }
        const char* value = strtok(NULL, separators);
        if (!value || strcasecmp(keyword, "verbose") != 0) {
            fail("unknown setting");
        }
        verbosity = strtol(value, NULL, 10);
    }
    close_file(file);
}

static void say(long level, const char* format, va_list values) {
    if (verbosity >= level) {
        vfprintf(stderr, format, values);
    }
}

void report(const char* format, ...) {
    va_list values;
    va_start(values, format);
    say(1, format, values);
    va_end(values);
}

void trace(const char* format, ...) {
    va_list values;
    va_start(values, format);
    say(2, format, values);
    va_end(values);
}

const char* date_text(uint32_t seconds) {
    static char text[64];
    const time_t when = seconds;
    struct tm date;
    gmtime_r(&when, &date);
    snprintf(text, sizeof text, "%04d-%02d-%02d %02d:%02d UTC", date.tm_year + 1900,
             date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min);
    return text;
}
