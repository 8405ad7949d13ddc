/* The owner's work. Whichever thread has the atlas's owner lock is the owner, and makes passes: it
 * takes reports and requests, commits, places and frees. A pass costs in proportion to what has
 * changed. What follows the size of the atlas is left to upkeep.
 *
 * The pump wakes nobody, and reads no clock but to time commits for the observer. */
#ifndef AG_PUMP_PUMP_H
#define AG_PUMP_PUMP_H

#include "jobs/jobs.h"
#include "pump/eviction.h"
#include "requests/ledger.h"
#include "requests/requests.h"
#include "space/resize.h"
#include "trace/writer.h"
#include "upkeep/upkeep.h"

/* What callers' threads share with the owner. */
/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
typedef struct ag_shared {
    ag_heap heap;
    alignas(AG_CACHE_LINE) ag_settings settings;
    alignas(AG_CACHE_LINE) ag_uses uses;
    _Atomic(uint64_t) move_budget;
    alignas(AG_CACHE_LINE) ag_keys keys; /* changed under the ledger's lock */
    alignas(AG_CACHE_LINE) ag_ledger ledger;
    alignas(AG_CACHE_LINE) ag_outbox outbox;
} ag_shared;

/* How much the host has been changing. Work that can be put off is done at that pace. */
typedef struct ag_pace {
    uint64_t this_frame, lately; /* sprites changed; the second is the most, fading */
    size_t evictions;            /* in the last few frames */
    size_t to_collect, to_retry; /* what the present call may still do */
} ag_pace;

/* A round of tries goes over the requests that wait for room twice. */
typedef struct ag_retries {
    uint64_t freed_area;    /* the space's, when the last round began */
    bool due;               /* for another reason than that */
    bool is_second_half;    /* which is for those that are no longer being asked for */
    bool has_passed_over;   /* such a one, in the first half */
    bool is_due_next_frame; /* one that gives way or rests is owed another try */
    uint64_t miss_frame;    /* the last in which one that is asked for found no place, plus one */
    uint64_t late;          /* adds and updates that have found none since the last tick */
} ag_retries;

typedef enum ag_compaction_phase {
    AG_AWAITS_COPIES, /* of the round before, and of earlier changes */
    AG_AWAITS_SPACE,  /* that those have left */
    AG_PLANS,
    AG_ENDS, /* at once, unless it has pools to empty for ag_atlas_trim() */
} ag_compaction_phase;

typedef struct ag_compaction {
    ag_compaction_phase phase;
    uint32_t rounds;
    ag_serial serial;      /* of the newest that this round serves */
    bool has_moved;        /* in this round */
    uint64_t epoch, frame; /* in which it began to wait for space */
    bool waited_for_holders;
    uint64_t last_batch;    /* that paints what they kept */
    uint64_t ignored_epoch; /* the holders of earlier snapshots are not waited for again */
} ag_compaction;

enum { AG_GROWTH_FRAMES = 16 };

typedef struct ag_growth {
    ag_resize resize;
    bool for_requests; /* it was begun because they did not fit */
    bool lacks_memory;
    uint64_t rests_until; /* a frame: after a failure, the size changes only for requests */
    uint64_t occupied;    /* at the last tick */
    uint64_t freed_area;  /* likewise */
    uint64_t turnover;    /* the area that a frame frees */
    uint64_t last_report; /* of a copy, for the observer */
    int64_t gains[AG_GROWTH_FRAMES];
    size_t gain_count;
} ag_growth;

typedef struct ag_recording {
    ag_trace_writer writer;
    uint64_t frames;
    bool has_begun;
} ag_recording;

typedef struct ag_pump {
    ag_shared *shared;
    ag_requests requests;
    ag_space space;
    ag_jobs jobs;
    ag_upkeep upkeep;

    uint64_t frame;        /* every request of an earlier frame has been taken in */
    uint64_t upkeep_frame; /* the last that has had its slice */
    uint64_t moves_frame;  /* the last in which moves began */
    ag_pace pace;
    ag_retries retries;
    ag_eviction eviction;
    ag_compaction compaction;
    ag_growth growth;
    ag_recording recording;
    ag_chunks lost_user_data; /* by slot, for sprites that were lost before they were shown */
    ag_atlas_stats totals;
    bool has_pins; /* or has ever had */
    bool knows_device_lost;
    bool has_news; /* for the host; whoever tells it clears this */
} ag_pump;

/* After a failure it must still be released. */
ag_status ag_pump_init(ag_pump *pump, ag_shared *shared);
void ag_pump_release(ag_pump *pump);
const char *ag_pump_validate(ag_pump *pump);

/* Gives the passes of one call their share of the work that has piled up. */
void ag_pump_allow_slice(ag_pump *pump);
/* Does all that can be done now. Requests that are due by `flushed` wait for no grace period. */
void ag_pump_pass(ag_pump *pump, ag_serial flushed);
/* A pass that takes no new requests or ticks. */
void ag_pump_follow_up(ag_pump *pump, ag_serial flushed);
/* Starts a slice of upkeep if one is due, and returns whether it did. */
bool ag_pump_start_upkeep(ag_pump *pump);

/* AG_UNSUPPORTED, with a line in the log, unless the back end can do those. Any thread. */
ag_status ag_check_backend_can(const ag_shared *shared, bool import, bool patch);

/* Whether another call would get on at once. */
bool ag_pump_has_more(const ag_pump *pump);
/* Whether it must look again although nothing will wake it: memory or a release may come. */
bool ag_pump_must_poll(const ag_pump *pump);
/* Whether the back end can bring a request that is due by `serial` any nearer. */
bool ag_pump_awaits_backend(const ag_pump *pump, ag_serial serial);

/* Whether a compaction waits for nothing but the release of snapshots. */
bool ag_compaction_awaits_holders(const ag_pump *pump);
/* For when the host has stopped running frames, so that none will come. */
void ag_compaction_ignore_holders(ag_pump *pump);

/* As ag_atlas_flush() does, for the serials up to `last`. */
ag_status ag_pump_name_misses(ag_pump *pump, ag_serial last, ag_miss *misses, size_t *count);
ag_atlas_stats ag_pump_stats(ag_pump *pump);
/* After device loss: publishes a snapshot that shows nothing, and marks the sprites as lost. */
ag_status ag_pump_hide_sprites(ag_pump *pump);

static inline bool ag_wants_grace(const ag_pump *pump)
{
    return ag_grace_is_wanted(&pump->space.mapping->grace) ||
           ag_grace_is_wanted(&pump->shared->keys.grace);
}

#endif
