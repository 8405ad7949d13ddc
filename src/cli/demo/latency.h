/* A histogram of durations, accurate to about 1%. */
#ifndef AG_CLI_DEMO_LATENCY_H
#define AG_CLI_DEMO_LATENCY_H

#include <stdint.h>

#define BUCKETS_PER_DOUBLING 32

/* Starts zeroed. */
typedef struct latencies {
    uint64_t count;
    uint64_t buckets[64 * BUCKETS_PER_DOUBLING + 1];
} latencies;

void record_latency(latencies *self, uint64_t nanoseconds);
/* In microseconds; 0 if none was recorded. */
double latency_percentile(const latencies *self, unsigned percent);

#endif
