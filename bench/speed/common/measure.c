#include "common/measure.h"

#include "cli/common/json.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, QUICK_SPEEDUP = 200, CURVE_STEPS_PER_NINE = 10, CURVE_NINES = 4 };

const population *populations(const settings *run)
{
    static const population full[] = {{"4k", 1u << 12}, {"64k", 1u << 16}, {"1M", 1u << 20}, {0}};
    static const population quick[] = {{"4k", 1u << 12}, {"64k", 1u << 16}, {0}};
    return run->quick ? quick : full;
}

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message;
    if (vasprintf(&message, format, arguments) >= 0)
        fprintf(stderr, "bench: %s\n", message);
    va_end(arguments);
    exit(2);
}

void *allocate_touched(size_t count, size_t size)
{
    void *memory = NULL;
    REQUIRE_THAT(posix_memalign(&memory, CACHE_LINE, count * size) == 0, "out of memory");
    return memset(memory, 0, count * size);
}

void sleep_until(uint64_t time_ns)
{
    struct timespec time = {(time_t)(time_ns / 1000000000u), (long)(time_ns % 1000000000u)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        continue;
}

uint64_t deadline(const settings *run, double seconds)
{
    return now_ns() + (uint64_t)(seconds * 1e9 / (run->quick ? QUICK_SPEEDUP : 1));
}

void series_add(series *times, double ns)
{
    if (times->count == times->capacity) {
        times->capacity = times->capacity * 2 + 1024;
        times->samples = must_grow(times->samples, times->count, times->capacity, sizeof ns);
    }
    times->samples[times->count++] = ns;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* By nearest rank, so it is always a sample that was seen. */
static double quantile(const series *sorted, double share)
{
    size_t rank = (size_t)ceil(share * (double)sorted->count);
    return sorted->samples[rank ? rank - 1 : 0];
}

/* Releases `figures`. */
static void print_line(const char *benchmark, const char *scenario, const char *subject,
                       json_t *figures)
{
    json_t *line =
        json_pack("{ss ss ss}", "benchmark", benchmark, "case", scenario, "subject", subject);
    REQUIRE_THAT(json_object_update(line, figures) == 0 && write_json(stdout, line, 0),
                 "out of memory");
    json_decref(figures);
}

/* Point k is the quantile 1 - 10^(-k / 10), for as long as a sample lies beyond it. */
static json_t *curve_of(const series *sorted)
{
    json_t *curve = json_pack("[o]", rounded_json(sorted->samples[0], 2));
    for (int step = 1; step <= CURVE_STEPS_PER_NINE * CURVE_NINES; step++) {
        double beyond = pow(10, -(double)step / CURVE_STEPS_PER_NINE);
        if (beyond * (double)sorted->count >= 1)
            json_array_append_new(curve, rounded_json(quantile(sorted, 1 - beyond), 2));
    }
    return curve;
}

static void sort(series *times)
{
    REQUIRE_THAT(times->count > 0, "nothing was measured");
    qsort(times->samples, times->count, sizeof *times->samples, ascending);
}

static void empty(series *times)
{
    free(times->samples);
    *times = (series){0};
}

double take_quantile(series *times, double share)
{
    sort(times);
    double value = quantile(times, share);
    empty(times);
    return value;
}

void report_series(const char *benchmark, const char *scenario, const char *subject, series *times)
{
    sort(times);
    double sum = 0;
    for (size_t i = 0; i < times->count; i++)
        sum += times->samples[i];
    /* clang-format off */
    print_line(benchmark, scenario, subject,
               json_pack("{sI so so so so so so}",
                         "samples", (json_int_t)times->count,
                         "mean", rounded_json(sum / (double)times->count, 3),
                         "p50", rounded_json(quantile(times, 0.5), 3),
                         "p99", rounded_json(quantile(times, 0.99), 3),
                         "p99.9", rounded_json(quantile(times, 0.999), 3),
                         "max", rounded_json(quantile(times, 1), 3),
                         "curve", curve_of(times)));
    /* clang-format on */
    empty(times);
}

void report_median(const char *benchmark, const char *scenario, const char *subject, series *values)
{
    report_value(benchmark, scenario, subject, take_quantile(values, 0.5));
}

void report_value(const char *benchmark, const char *scenario, const char *subject, double value)
{
    print_line(benchmark, scenario, subject, json_pack("{so}", "value", rounded_json(value, 3)));
}
