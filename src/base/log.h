// Messages on standard error: each is one line, and safe to write from any thread.
#pragma once

#include "base/error.h"

typedef enum { LOG_ERRORS, LOG_NOTES, LOG_DETAILS } LogLevel;

void log_set_level(LogLevel level);
LogLevel log_level(void);

void log_error(const char *format, ...) PRINTF_LIKE(1);
// Something that was done for the user, and that they may not expect. Silenced by -q.
void log_note(const char *format, ...) PRINTF_LIKE(1);
// Shown by -v.
void log_detail(const char *format, ...) PRINTF_LIKE(1);
