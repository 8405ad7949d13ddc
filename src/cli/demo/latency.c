#include "cli/demo/latency.h"

#include <math.h>

void record_latency(latencies *self, uint64_t nanoseconds)
{
    self->buckets[nanoseconds ? lrint(log2((double)nanoseconds) * BUCKETS_PER_DOUBLING) : 0]++;
    self->count++;
}

double latency_percentile(const latencies *self, unsigned percent)
{
    if (self->count == 0)
        return 0;
    unsigned bucket = 0;
    for (uint64_t seen = self->buckets[0]; seen * 100 < self->count * percent;)
        seen += self->buckets[++bucket];
    return exp2((double)bucket / BUCKETS_PER_DOUBLING) / 1000;
}
