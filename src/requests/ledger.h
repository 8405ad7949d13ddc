/* Where callers and the owner meet: serials, new requests, outcomes, and how much is queued.
 * Every call but the first two is made with `lock` held. It is never held over a callback. */
#ifndef AG_REQUESTS_LEDGER_H
#define AG_REQUESTS_LEDGER_H

#include "platform/thread.h"
#include "requests/recycler.h"
#include "requests/request.h"

enum { AG_LEDGER_BUCKETS = 256, AG_LEDGER_OUTCOMES = 4096 };

/* An outcome that could not be guessed. */
typedef struct ag_outcome {
    uint64_t serial : 56, status : 8;
    ag_sprite missed; /* for a flush to name; may be none */
} ag_outcome;

typedef struct ag_ledger {
    ag_mutex lock;
    ag_cond changed;
    uint32_t sleepers;
    ag_heap *heap;
    ag_serial last_serial;
    ag_link submitted; /* in the order of their serials */
    uint64_t queued_changes, queued_bytes, retired_bytes;
    ag_recycler recycler;

    /* Which serials have no outcome yet, 64 to a run. */
    struct ag_serial_run *newest_run, *spare_run, *runs[AG_LEDGER_BUCKETS];

    /* A success leaves no trace, so a serial that is neither open nor here succeeded. */
    ag_outcome *outcomes; /* a ring */
    uint64_t outcome_count, outcomes_named;
    ag_serial newest_kept, newest_forgotten;
    _Atomic(ag_serial) newest_fading; /* of the older half of the ring; may be read without */
    ag_miss unnamed;                  /* one that left the ring before a flush had named it */
} ag_ledger;

/* After a failure it must still be released. */
bool ag_ledger_init(ag_ledger *ledger, ag_heap *heap);
/* Frees the requests that are still submitted. */
void ag_ledger_release(ag_ledger *ledger);
const char *ag_ledger_validate(const ag_ledger *ledger);

/* Makes sure that the next serial can be given. */
bool ag_ledger_reserve(ag_ledger *ledger);
/* Gives the request that serial, and puts it in line for the owner. */
void ag_ledger_submit(ag_ledger *ledger, ag_request *request);
/* Gives that serial to nothing, so that it has succeeded already. */
ag_serial ag_ledger_skip(ag_ledger *ledger);
void ag_ledger_close(ag_ledger *ledger, const ag_request *request);
/* As ag_atlas_wait() with no time-out. */
ag_status ag_ledger_outcome(const ag_ledger *ledger, ag_serial serial);

/* What a flush tells its caller. */
typedef struct ag_miss_list {
    ag_miss *misses; /* NULL takes any number, and keeps none */
    size_t count, capacity;
    ag_status first;
} ag_miss_list;

/* False if it did not fit. */
bool ag_miss_list_add(ag_miss_list *list, ag_miss miss);
/* Adds the failures that no flush has named yet. */
void ag_ledger_name_failures(ag_ledger *ledger, ag_miss_list *list);

/* Sleeps until something changes. False if the deadline came first. */
bool ag_ledger_sleep(ag_ledger *ledger, uint64_t deadline);
void ag_ledger_wake_sleepers(ag_ledger *ledger);

/* Whether the serial's outcome will be forgotten soon, or has been. Needs no lock. */
static inline bool ag_ledger_is_fading(const ag_ledger *ledger, ag_serial serial)
{
    return serial <= ledger->newest_fading;
}

#endif
