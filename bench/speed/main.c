/* Usage: bench-speed [--quick] [--trace FILE]... [NAME]...
 *
 * Runs the speed benchmarks, and prints each result as a line of JSON. scripts/bench makes tables
 * of them. */
#include "atlasgate/jemalloc.h"
#include "benchmarks.h"

#include <stdio.h>
#include <string.h>

typedef struct benchmark {
    const char *name;
    void (*run)(const settings *run);
} benchmark;

/* Purity is first because it forks, which is best done before there are threads. */
static const benchmark benchmarks[] = {
    {"purity", bench_purity},           {"frames", bench_frames},   {"stalls", bench_stalls},
    {"publish", bench_publish},         {"cache", bench_cache},     {"lookup", bench_lookup},
    {"disturbance", bench_disturbance}, {"scaling", bench_scaling}, {"commit", bench_commit},
    {"copies", bench_copies},           {"adds", bench_adds},       {"producers", bench_producers},
    {"memory", bench_memory},           {"mips", bench_mips},       {"sections", bench_sections},
};

static size_t find_benchmark(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        if (strcmp(name, benchmarks[i].name) == 0)
            return i;
    refuse("no benchmark is called %s (see scripts/bench --help)", name);
}

int main(int argc, char **argv)
{
    settings run = {0};
    bool chosen[COUNT_OF(benchmarks)] = {false}, all = true;
    char **paths = must_allocate((size_t)argc, sizeof *paths);
    size_t path_count = 0;
    for (int at = 1; at < argc; at++) {
        if (strcmp(argv[at], "--quick") == 0) {
            run.quick = true;
        } else if (strcmp(argv[at], "--trace") == 0 && at + 1 < argc) {
            paths[path_count++] = argv[++at];
        } else {
            chosen[find_benchmark(argv[at])] = true;
            all = false;
        }
    }
    run.traces = read_traces(paths, path_count, &run.trace_count);
    free(paths);

    ag_jemalloc *arena;
    REQUIRE_OK(ag_jemalloc_create(&arena));
    run.allocator = ag_jemalloc_allocator(arena);
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        if (all || chosen[i])
            benchmarks[i].run(&run);
    REQUIRE_OK(ag_jemalloc_destroy(arena));
    free_traces(run.traces, run.trace_count);
    return 0;
}
