/* A replay as one HTML page, with no scripts and nothing to fetch. */
#ifndef AG_CLI_REPLAY_REPORT_H
#define AG_CLI_REPLAY_REPORT_H

#include "cli/replay/replay.h"

#define MOST_CHOSEN_FRAMES 64

typedef struct report {
    const ag_trace *trace;
    const replay_settings *settings;
    uint32_t chosen[MOST_CHOSEN_FRAMES]; /* the frames whose layout is drawn */
    size_t chosen_count;
    double *pages, *bounds, *moved; /* one of each a frame */
    FILE *layouts;                  /* of the chosen frames so far */
} report;

/* `frame_list` is numbers between commas; NULL spreads a few over the trace.
 * Destroy the report whatever the result. */
bool create_report(report *self, const ag_trace *trace, const replay_settings *settings,
                   const char *frame_list, failure *why);
void destroy_report(report *self);

bool report_frame(report *self, const replayed_frame *frame, failure *why);
void write_report(const report *self, FILE *html, const char *trace_name,
                  const replay_result *result);

#endif
