/* JSON for the program and the benchmarks, through Jansson. */
#ifndef AG_CLI_COMMON_JSON_H
#define AG_CLI_COMMON_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Prints as 1.67 and not as 1.6666666666666667. What is not finite becomes null. */
json_t *rounded_json(double value, int decimals);

/* Writes `value` and a newline, and releases it. Returns false if that runs out of memory, or if
 * `value` is NULL because making it did. A failed write is left for ferror() to tell. */
bool write_json(FILE *file, json_t *value, size_t flags);

#endif
