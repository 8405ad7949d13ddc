/* Where callers and the owner meet: serials, outcomes, and how much is queued.
 * Every call but the first two is made with `lock` held. It is never held over a callback. */
#ifndef AG_SERVICE_LEDGER_H
#define AG_SERVICE_LEDGER_H

#include "service/request.h"

enum { AG_LEDGER_BUCKETS = 256, AG_LEDGER_FAILURES = 4096 };

typedef struct ag_failure {
    uint64_t serial : 56, status : 8;
    ag_sprite sprite;
} ag_failure;

typedef struct ag_ledger {
    ag_mutex lock;
    ag_cond changed;
    ag_serial last_serial;
    ag_link open, buckets[AG_LEDGER_BUCKETS]; /* the requests without an outcome */
    uint64_t queued_changes, queued_bytes, retired_bytes;

    /* A success leaves no trace, so a serial that is neither open nor here succeeded. */
    ag_failure *failures; /* a ring */
    uint64_t failure_count, failures_named;
    ag_serial newest_failure, newest_forgotten;
    ag_miss unnamed; /* one that left the ring before a flush had named it */
} ag_ledger;

/* After a failure it must still be released. */
bool ag_ledger_init(ag_ledger *ledger, ag_heap *heap);
/* Frees the open requests too. */
void ag_ledger_release(ag_ledger *ledger, ag_heap *heap);

/* Gives the request its serial. */
void ag_ledger_open(ag_ledger *ledger, ag_request *request);
void ag_ledger_close(ag_ledger *ledger, ag_request *request);
/* As ag_atlas_wait() with no time-out. */
ag_status ag_ledger_outcome(const ag_ledger *ledger, ag_serial serial);
/* As ag_atlas_flush() does, for the serials up to `last`. The caller is the owner. */
ag_status ag_ledger_name_misses(ag_ledger *ledger, ag_serial last, ag_miss *misses, size_t *count);
/* Sleeps until something changes. False if the deadline came first. */
bool ag_ledger_sleep(ag_ledger *ledger, uint64_t deadline);

#endif
