#include "cli/common/failure.h"

#include <stdarg.h>
#include <stdio.h>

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

bool lacked_room(ag_status status)
{
    return status == AG_TOO_LARGE || status == AG_FULL || status == AG_FRAGMENTED ||
           status == AG_SPACE_HELD;
}
