/* Drives an atlas from a trace, on one thread, so that the same input gives the same layout. */
#ifndef AG_CLI_REPLAY_REPLAY_H
#define AG_CLI_REPLAY_REPLAY_H

#include "cli/common/summary.h"
#include "trace/reader.h"

#define MOST_FRAMES_IN_FLIGHT 16u

typedef struct frame_figures {
    uint32_t pages;
    uint32_t bound; /* the pages that the live area, with what this frame removed, would fill */
    uint64_t texels_moved;
} frame_figures;

/* In these snapshots a sprite's user data is its index in the trace. */
typedef struct replayed_frame {
    uint32_t number; /* from 1 */
    frame_figures figures;
    const ag_snapshot *snapshot, *previous;
} replayed_frame;

typedef struct replay_settings {
    uint32_t page_width, page_height, max_pages, gutter;
    uint64_t move_budget;      /* 0 means no compaction */
    uint32_t frames_in_flight; /* from 1 */
    cli_backend *backend;
    const ag_allocator *allocator;
    const ag_logger *logger;
    FILE *log; /* may be NULL */
    /* May be NULL. Is called at the end of each frame, and stops the replay by failing. */
    bool (*on_frame)(void *user, const replayed_frame *frame, failure *why);
    void *user;
} replay_settings;

typedef struct replay_result {
    totals sums;
    uint64_t sprites_refused, sprites_too_large; /* the first includes the second */
    uint64_t texels_added, texels_refused;       /* likewise */
    uint32_t peak_pages;
    double mean_pages, mean_bound;
} replay_result;

/* Wrong pixels are a result, not a failure. */
bool run_replay(const ag_trace *trace, const replay_settings *settings, replay_result *result,
                failure *why);

#endif
