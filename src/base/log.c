#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

static LogLevel current_level = LOG_NOTES;

void log_set_level(LogLevel level)
{
    current_level = level;
}

LogLevel log_level(void)
{
    return current_level;
}

static void write_line(LogLevel level, const char *format, va_list arguments)
{
    if (level > current_level)
        return;
    char line[4096];
    vsnprintf(line, sizeof line, format, arguments);
    fprintf(stderr, "retrofx: %s\n", line);
}

void log_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_ERRORS, format, arguments);
    va_end(arguments);
}

void log_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_NOTES, format, arguments);
    va_end(arguments);
}

void log_detail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_DETAILS, format, arguments);
    va_end(arguments);
}
