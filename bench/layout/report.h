/* Tables for the reader and, beside them, the same figures as JSON. */
#ifndef AG_BENCH_REPORT_H
#define AG_BENCH_REPORT_H

#include "cli/common/json.h"

enum { MOST_COLUMNS = 10 };

/* A name is also a JSON key, so it is UTF-8. A list of columns ends at a NULL name. */
typedef struct column {
    const char *name;
    int decimals;
} column;

typedef struct report {
    FILE *json; /* may be NULL */
    const column *columns;
    json_t *tables, *table; /* all of them, and the one that gets the rows */
} report;

void report_table(report *out, const char *title, const column *columns);
void report_row(report *out, const char *name, const double *values);
/* A row of the table, which says whether `figure` is at most `most`. */
void report_target(report *out, const char *name, double figure, double most);
/* Writes the JSON. Returns false if out of memory. */
bool report_end(report *out);

#endif
