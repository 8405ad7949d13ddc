/* The demo's battle, on an atlas with threads of its own. */
#ifndef AG_CLI_DEMO_BATTLE_H
#define AG_CLI_DEMO_BATTLE_H

#include "cli/common/summary.h"

typedef struct battle_settings {
    const image_set *images; /* not empty */
    double seconds;
    uint32_t readers, workers;
    bool draw_pictures;
    cli_backend *backend; /* concurrent, and one that any thread may read */
    const ag_allocator *allocator;
    const ag_logger *logger;
} battle_settings;

/* "Before" and "after" are of the last compaction, and show the same sprites. */
typedef struct battle_result {
    totals sums;
    uint32_t page_side;
    uint32_t pages_before, pages_after, pages_bound;
    double commit_p50_us, commit_p99_us;
    image before, after; /* if asked for; free their pixels whatever the result */
} battle_result;

/* Wrong pixels are a result, not a failure. */
bool play_battle(const battle_settings *settings, battle_result *result, failure *why);

#endif
