/* The inside of an atlas, for the files that implement its public calls. */
#ifndef AG_API_API_H
#define AG_API_API_H

#include "pump/pump.h"
#include "sync/owner_lock.h"
#include "sync/thread_set.h"

/* When the owner thread works; see waking.c. */
typedef struct ag_schedule {
    atomic_bool urgent;  /* it has been asked not to doze */
    atomic_bool dozing;  /* it will wake soon by itself */
    atomic_uint waiters; /* callers that sleep until it has done something */
    _Atomic(uint64_t) flushes;

    /* The owner thread's. */
    uint64_t flushes_seen, last_flush_time, doze_end;
    uint64_t rest_end, work_since_rest; /* it starts no slice of a compaction while it rests */
    uint64_t nap;                       /* how long until it next looks for releases */
} ag_schedule;

/* Whether the host is still running frames, for a compaction that waits for theirs to end. */
typedef struct ag_frame_watch {
    uint64_t frame;
    uint64_t quiet_since; /* with threads; 0 until the compaction waits */
    uint32_t quiet_calls; /* without */
} ag_frame_watch;

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
struct ag_atlas {
    ag_shared shared;                           /* first, since it starts with the heap */
    alignas(AG_CACHE_LINE) ag_threads *threads; /* NULL with AG_ATLAS_NO_THREADS */
    ag_gate *gate;
    ag_mapping *mapping;
    alignas(AG_CACHE_LINE) ag_schedule schedule;
    atomic_uint reporters; /* threads inside ag_atlas_report() */
    ag_client client;

    alignas(AG_CACHE_LINE) ag_owner_lock owner_lock; /* for the rest */
    ag_pump pump;
    ag_frame_watch frame_watch;
    uint64_t last_step_frame; /* plus one; 0 if the host has never stepped */
    bool stepped_since_flush;
    bool attached;
};

/* Each file calls only those that are listed before it. */

/* waking.c */
void ag_wake_host(const ag_atlas *atlas);
/* There is something for the owner to do, which the next flush would do as well. */
void ag_call_owner(ag_atlas *atlas);
void ag_call_owner_now(ag_atlas *atlas);
/* There are so many more batches to take. */
void ag_call_backend(ag_atlas *atlas, size_t batches);
/* On the owner thread: the time until which it should leave its work to a flush, or 0. */
uint64_t ag_doze_until(ag_atlas *atlas, bool woken);
/* Drops the owner lock, and wakes whoever has to follow up on the passes made with it. */
void ag_hand_over(ag_atlas *atlas);
/* AG_WOULD_DEADLOCK if this thread is in a callback or, for the second, a read section. */
ag_status ag_check_may_own(const ag_atlas *atlas);
ag_status ag_check_may_wait(const ag_atlas *atlas);

/* seam.c */
/* Drains the back end on behalf of a flush, which will make a pass afterwards. */
void ag_drain_for_flush(ag_atlas *atlas, bool awaits_page);

/* driving.c */
/* Waits for a grace period if one is wanted, and returns whether it was. */
bool ag_reclaim(ag_atlas *atlas);
/* With the ledger locked: sleeps, or drives an atlas without threads, until the ledger may have
 * changed. False if it is no use to call again. */
bool ag_await_ledger(ag_atlas *atlas, uint64_t deadline);
void ag_join_threads(ag_atlas *atlas);

static inline const ag_logger *ag_logger_of(const ag_atlas *atlas)
{
    return &atlas->shared.settings.logger;
}

static inline bool ag_atlas_is_lost(const ag_atlas *atlas)
{
    return ag_device_is_lost(&atlas->shared.outbox);
}

#endif
