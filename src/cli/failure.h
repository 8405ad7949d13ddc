/* Why something went wrong, as a sentence for the user. */
#ifndef AG_CLI_FAILURE_H
#define AG_CLI_FAILURE_H

#include <stdbool.h>

typedef struct failure {
    char text[4608]; /* room for the longest path and a sentence */
} failure;

__attribute__((format(printf, 2, 3))) void describe_failure(failure *why, const char *format, ...);

/* Describes the failure and is false, for `return FAIL(why, ...)`. */
#define FAIL(why, ...) (describe_failure(why, __VA_ARGS__), false)

#endif
