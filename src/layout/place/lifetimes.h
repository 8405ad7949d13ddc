/* How long sprites last, beside how long their space takes to come back. All times are in ticks. */
#ifndef AG_LAYOUT_LIFETIMES_H
#define AG_LAYOUT_LIFETIMES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ag_lifetimes {
    /* Of this tick: areas, and the blocks that came free with the sum of their waits. */
    uint64_t removed, removed_young;
    uint64_t freed, waited;
    /* Averages over the last few dozen ticks. */
    uint64_t mean_removed, mean_removed_young, mean_staying;
    uint32_t mean_lag; /* in sixteenths */

    uint32_t lag;       /* from the retiring of a block until it is free */
    uint32_t least_age; /* of a block that is worth moving */
    /* The atlas turns over in a few lags. Pages then empty by themselves, if adds let them. */
    bool fleeting;
} ag_lifetimes;

enum {
    AG_LONGEST_LAG = 8, /* a block that waits longer is held by more than frames in flight */
    /* A move takes about one lag to land, and its source another to come back. */
    AG_LAGS_OF_YOUTH = 5,
};

static inline void ag_lifetimes_remove(ag_lifetimes *self, uint32_t area, uint32_t age)
{
    self->removed += area;
    self->removed_young += age < AG_LAGS_OF_YOUTH * self->lag ? area : 0;
}

static inline void ag_lifetimes_free(ag_lifetimes *self, uint32_t wait)
{
    self->freed++;
    self->waited += wait < AG_LONGEST_LAG ? wait : AG_LONGEST_LAG;
}

/* Until a block has come free, the lag is taken to be the usual one. */
static inline ag_lifetimes ag_lifetimes_unknown(void)
{
    return (ag_lifetimes){.lag = 3};
}

/* `staying` is the area of the blocks that are neither leaving nor retired. */
void ag_lifetimes_tick(ag_lifetimes *self, uint64_t staying);

#endif
