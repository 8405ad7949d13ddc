#include "cli/common/failure.h"

#include "cli/common/system.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void describe_failure(failure *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
}

bool succeeded(const char *action, ag_status status, failure *why)
{
    return status == AG_OK || FAIL(why, "cannot %s: %s", action, ag_status_text(status));
}

void mention_memory_limit(failure *why)
{
    uint64_t bytes;
    char letter;
    size_t used = strlen(why->text);
    if (find_memory_limit(&bytes, &letter))
        snprintf(why->text + used, sizeof why->text - used,
                 "; it may be out of memory, which is limited to %llu KiB (ulimit -%c)",
                 (unsigned long long)bytes / 1024, letter);
}

bool lacked_room(ag_status status)
{
    return status == AG_TOO_LARGE || status == AG_FULL || status == AG_FRAGMENTED ||
           status == AG_SPACE_HELD;
}
