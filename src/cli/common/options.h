/* A command's options: one table gives both the parser and the help. */
#ifndef AG_CLI_COMMON_OPTIONS_H
#define AG_CLI_COMMON_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct extent {
    uint32_t width, height;
} extent;

/* Exactly one destination is set. All but a flag and a text must lie within [least, most]. */
typedef struct option_spec {
    const char *name, *value_name, *help;
    bool *flag;
    const char **text;
    uint64_t *number;
    double *decimal;
    extent *size;
    double least, most;
} option_spec;

typedef struct command_spec {
    const char *name, *about;
    const char *operand_name; /* NULL if it takes none */
    const char **operand;
    const option_spec *options;
    size_t option_count;
} command_spec;

/* `argv[0]` is the command. Returns false, with `*exit_code`, after the help or a complaint. */
bool parse_options(const command_spec *command, int argc, char **argv, int *exit_code);

/* Reads digits and moves `*text` past them. Too large a number becomes UINT64_MAX. */
bool scan_number(const char **text, uint64_t *number);

#endif
