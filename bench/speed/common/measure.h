/* What every benchmark needs: clocks, series of samples, and the JSON they become.
 * A benchmark that cannot go on ends the program, so nothing here returns an error. */
#ifndef BENCH_COMMON_MEASURE_H
#define BENCH_COMMON_MEASURE_H

#include "common/traces.h"
#include "support/require.h"

#include <sys/param.h>
#include <time.h>

typedef struct settings {
    bool quick;                    /* a smoke test: small, short, and its figures mean nothing */
    const ag_allocator *allocator; /* the jemalloc companion's */
    bench_trace *traces;
    size_t trace_count;
} settings;

/* How many sprites a case has, and what the tables call it. */
typedef struct population {
    const char *name;
    uint32_t sprites;
} population;

/* 4k, 64k and 1M, then one without a name. A quick run leaves out the last. */
const population *populations(const settings *run);

/* Ends the program for bad usage or input. */
__attribute__((format(printf, 1, 2))) _Noreturn void refuse(const char *format, ...);

/* Zeroed, aligned to a cache line, and with every page touched. Release it with free(). */
void *allocate_touched(size_t count, size_t size);

static inline uint64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
}

static inline uint64_t now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static inline uint64_t thread_cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void sleep_until(uint64_t time_ns);
/* When a stretch that lasts `seconds` in a full run should end. */
uint64_t deadline(const settings *run, double seconds);
/* Repeats a statement for that long, and at least once. */
#define FOR_SECONDS(run, seconds)                                                                  \
    for (uint64_t until = deadline(run, seconds), passes = 0; !passes++ || now_ns() < until;)

/* Makes the compiler believe that `memory` is read. */
static inline void keep(const void *memory)
{
    __asm__ volatile("" : : "r"(memory) : "memory");
}

/* Times in nanoseconds. All zeros is empty. */
typedef struct series {
    double *samples;
    size_t count, capacity;
} series;

void series_add(series *times, double ns);
/* Empties the series. */
double take_quantile(series *times, double share);

/* Each prints one line of JSON. Reporting a series empties it. */
void report_series(const char *benchmark, const char *scenario, const char *subject, series *times);
void report_median(const char *benchmark, const char *scenario, const char *subject,
                   series *values);
void report_value(const char *benchmark, const char *scenario, const char *subject, double value);

#endif
