#include "cli/common/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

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
    struct rlimit all, data;
    if (getrlimit(RLIMIT_AS, &all) != 0 || getrlimit(RLIMIT_DATA, &data) != 0)
        return;
    bool is_data = data.rlim_cur < all.rlim_cur;
    rlim_t bytes = is_data ? data.rlim_cur : all.rlim_cur;
    size_t used = strlen(why->text);
    if (bytes != RLIM_INFINITY)
        snprintf(why->text + used, sizeof why->text - used,
                 "; it may be out of memory, which is limited to %llu KiB (ulimit -%c)",
                 (unsigned long long)bytes / 1024, is_data ? 'd' : 'v');
}

bool lacked_room(ag_status status)
{
    return status == AG_TOO_LARGE || status == AG_FULL || status == AG_FRAGMENTED ||
           status == AG_SPACE_HELD;
}
