#include "layout/place/lifetimes.h"

enum { TICKS_IN_MEAN = 32, FLEETING_LAGS = 4, PERCENT_DYING_YOUNG = 50 };
enum { LAG_SCALE = 16, LAGS_IN_MEAN = 4 };

/* The mean is kept times TICKS_IN_MEAN. */
static void add_to_mean(uint64_t *mean, uint64_t value)
{
    *mean += value - (*mean + TICKS_IN_MEAN - 1) / TICKS_IN_MEAN;
}

void ag_lifetimes_tick(ag_lifetimes *self, uint64_t staying)
{
    if (self->freed) {
        uint32_t lag = (uint32_t)(self->waited * LAG_SCALE / self->freed);
        uint32_t before = self->mean_lag ? self->mean_lag : lag;
        self->mean_lag = (before * (LAGS_IN_MEAN - 1) + lag) / LAGS_IN_MEAN;
        self->lag = (self->mean_lag + LAG_SCALE / 2) / LAG_SCALE;
    }
    add_to_mean(&self->mean_removed, self->removed);
    add_to_mean(&self->mean_removed_young, self->removed_young);
    add_to_mean(&self->mean_staying, staying);
    self->removed = self->removed_young = self->freed = self->waited = 0;

    /* With a lag of one a move lands at once, and nearly always pays. */
    bool die_young =
        self->lag > 1 && self->mean_removed_young * 100 > self->mean_removed * PERCENT_DYING_YOUNG;
    self->least_age = die_young ? 2 * AG_LAGS_OF_YOUTH * self->lag : 0;
    self->fleeting =
        die_young && self->mean_staying < self->mean_removed * FLEETING_LAGS * self->lag;
}
