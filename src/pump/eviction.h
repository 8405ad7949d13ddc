/* The pump's state for sprites that it may evict. They go for one of three reasons:
 *
 *     area    too little is free or on its way back     headroom.c, oldest first
 *     place   no hole has the size that is needed       needs.c, the cheapest site
 *     age     the host has set a limit, or asked        expiry.c
 *
 * Upkeep or the owner chooses them (choosing.c), and evicting.c takes those that have not been used
 * since. */
#ifndef AG_PUMP_EVICTION_H
#define AG_PUMP_EVICTION_H

#include "requests/request.h"
#include "upkeep/upkeep.h"

enum { AG_MOST_REFUSALS = 2 };

typedef struct ag_headroom {
    ag_forecast forecast;
    uint64_t area_ahead; /* that it expects within the horizon */
    uint64_t mean_area;  /* of a sprite */
    uint64_t large_area; /* a sprite whose longer side, squared, is more needs a hole made for it */
    uint64_t for_waiting; /* the sum of what requests that wait want freed */
    uint64_t for_refused; /* likewise, until the frame below */
    uint64_t refused_until;
    uint32_t
        scatter; /* thousandths of the cap that are kept free besides, since they are in pieces */
    uint32_t squeeze; /* of the budget, in thousandths, because the pages have not come within it */
} ag_headroom;

typedef struct ag_needs {
    ag_room_need refused[AG_MOST_REFUSALS]; /* since the last search began */
    size_t refused_count;
    /* Of the last search. A request that has stopped waiting is NULL here. */
    ag_request *waiting[AG_MOST_NEEDS];
    bool is_under_way, has_all_waiting;
    uint32_t next_victim, victim_count;
    uint64_t began, epoch; /* its frame, and the newest snapshot then */
    uint64_t area_since;   /* that has been added */
    uint64_t last_demand;  /* the frame of the last add or update */
    bool had_misses;       /* besides adds that are expected */
    bool could_move;
    uint32_t frames_taken;
    /* When requests that go on waiting are looked at again. If it is settled, only a change can
     * give another answer. */
    uint64_t next_frame;
    uint32_t rest;
    bool is_settled;
} ag_needs;

typedef struct ag_expiry {
    bool is_under_way;
    uint64_t began;        /* the frame of the last sweep */
    uint64_t next_frame;   /* in which a sprite may be too old */
    uint64_t blanks_added; /* evictable sprites without area, since the last sweep for those */
    uint64_t blank_frame;  /* when that was */
    bool is_asked_for;     /* by ag_atlas_trim(), and has yet to begin */
    bool is_for_trim;      /* the one under way */
    /* For emptying the pools before the compaction ends. A frame with changes counts as many. */
    uint32_t slices_left;
    uint64_t epoch_at_slice;
} ag_expiry;

typedef struct ag_eviction {
    bool has_evictables;
    ag_victim_list stock; /* oldest first */
    size_t next_in_stock;
    /* Callers see these gone, but the snapshot still has them. */
    ag_sprite claimed[AG_BATCH_SPRITES];
    size_t claimed_count;
    uint64_t frame_of_last; /* in which a sprite was evicted, plus one */
    uint64_t busy_frame;    /* the last in which upkeep was asked for victims of any kind */
    bool owner_chooses;     /* the victims for area and place, using `owners_upkeep` */
    ag_upkeep owners_upkeep;
    ag_headroom headroom;
    ag_needs needs;
    ag_expiry expiry;
} ag_eviction;

#endif
