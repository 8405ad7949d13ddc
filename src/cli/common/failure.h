/* Why something went wrong, as a sentence for the user. */
#ifndef AG_CLI_COMMON_FAILURE_H
#define AG_CLI_COMMON_FAILURE_H

#include "atlasgate/base.h"
#include "platform/compiler.h"

typedef struct failure {
    char text[4608]; /* room for the longest path and a sentence */
} failure;

AG_PRINTF(2, 3)
void describe_failure(failure *why, const char *format, ...);

/* Describes the failure and is false, for `return FAIL(why, ...)`. */
#define FAIL(why, ...) (describe_failure(why, __VA_ARGS__), false)

/* Whether `status` is AG_OK. If not, the failure is "cannot `action`", and the cause. */
bool succeeded(const char *action, ag_status status, failure *why);

/* For the failure to start a thread or a driver. Those map memory without the allocator, and do not
 * say when that is what went wrong. If the process has a limit on memory, this names it. */
void mention_memory_limit(failure *why);

/* Whether an add was refused for want of space, which is a result and not a failure. */
bool lacked_room(ag_status status);

#endif
