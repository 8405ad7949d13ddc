/* The traces that the benchmarks replay: those of bench/traces, and any that the user names. */
#ifndef BENCH_COMMON_TRACES_H
#define BENCH_COMMON_TRACES_H

#include "trace/reader.h"

enum { GUTTER = 1 }; /* the atlas's default */

typedef struct bench_trace {
    char name[48]; /* of the file, without its ending, and safe in JSON and in Markdown */
    bool is_named; /* by the user */
    bool has_glyphs;
    uint32_t largest_side; /* of a sprite, with its gutter */
    ag_trace trace;
} bench_trace;

/* Ends the program with a message if one cannot be replayed. */
bench_trace *read_traces(char *const *paths, size_t path_count, size_t *count);
void free_traces(bench_trace *traces, size_t count);

#endif
