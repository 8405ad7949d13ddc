/* Files that the program writes. They are opened before the work, so that a bad path fails at
 * once, and emptied only when there is something to write, so that a refusal loses nothing. */
#ifndef AG_CLI_COMMON_OUTPUT_H
#define AG_CLI_COMMON_OUTPUT_H

#include "cli/common/failure.h"

#include <stdio.h>

/* With `path` NULL the output was not asked for: `file` stays NULL, and every call succeeds. */
typedef struct output {
    const char *path;
    FILE *file;
    bool created; /* and still empty */
} output;

bool open_output(output *out, failure *why);
bool begin_output(output *out, failure *why);
/* Both fail if any write has. */
bool check_output(const output *out, failure *why);
bool close_output(output *out, failure *why);
/* Closes an output that may be open, and removes the file if it was new and never begun. */
void abandon_output(output *out);

/* Whether both are the same regular file. Either may be NULL. */
bool same_file(FILE *first, FILE *second);

/* Like mkdir -p. */
bool make_folder(const char *path, failure *why);

#endif
