/* The parts of the benchmark. Each prints its tables, and its targets below them. */
#ifndef AG_BENCH_SECTIONS_H
#define AG_BENCH_SECTIONS_H

#include "report.h"
#include "trace/reader.h"

typedef struct named_trace {
    char name[32];
    ag_trace trace;
    bool always_full; /* a cache under pressure, which is only played on one page */
} named_trace;

typedef struct suite {
    report out;
    named_trace *traces;
    size_t trace_count;
    bool quick;
    uint64_t seed; /* if not 0, the traces are resampled */
} suite;

void compare_on_many_pages(suite *all);
void compare_on_one_page(suite *all);
void measure_scaling(suite *all);
void measure_variants(suite *all);
void measure_bulk(suite *all);

#endif
