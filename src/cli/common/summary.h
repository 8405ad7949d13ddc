/* The figures that both commands report, and how they are printed. */
#ifndef AG_CLI_COMMON_SUMMARY_H
#define AG_CLI_COMMON_SUMMARY_H

#include "atlasgate/atlas.h"
#include "cli/common/json.h"
#include "cli/common/pixel_check.h"
#include "platform/compiler.h"

typedef struct totals {
    uint64_t frames;
    ag_atlas_stats atlas;
    pixel_tally pixels;
} totals;

/* Reads the atlas's statistics. */
bool update_totals(totals *sums, ag_atlas *atlas, failure *why);

/* Prints one object: the totals, and then the members of `more`, which it releases. */
bool print_json_summary(const totals *sums, json_t *more, failure *why);

/* One row of the summary for people. */
AG_PRINTF(2, 3)
void print_row(const char *label, const char *format, ...);
void print_pixel_row(const pixel_tally *pixels);

/* The exit code of a run that came to its end; it complains of wrong pixels. */
int exit_code_of_check(const pixel_tally *pixels);

#endif
