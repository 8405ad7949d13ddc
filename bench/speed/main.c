/* Runs the speed benchmarks, and prints each result as a line of JSON. scripts/bench makes tables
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
    {"purity", bench_purity},   {"commit", bench_commit},   {"lookup", bench_lookup},
    {"scaling", bench_scaling}, {"publish", bench_publish}, {"disturbance", bench_disturbance},
    {"copies", bench_copies},   {"adds", bench_adds},       {"memory", bench_memory},
};

static int refuse(const char *argument)
{
    fprintf(stderr, "bench: no benchmark is called %s; there are:", argument);
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        fprintf(stderr, " %s", benchmarks[i].name);
    fputs("\n", stderr);
    return 2;
}

int main(int argc, char **argv)
{
    settings run = {0};
    bool chosen[COUNT_OF(benchmarks)] = {false}, all = true;
    for (int at = 1; at < argc; at++) {
        size_t i = 0;
        while (i < COUNT_OF(benchmarks) && strcmp(argv[at], benchmarks[i].name) != 0)
            i++;
        if (i < COUNT_OF(benchmarks)) {
            chosen[i] = true;
            all = false;
        } else if (strcmp(argv[at], "--quick") == 0) {
            run.quick = true;
        } else {
            return refuse(argv[at]);
        }
    }

    ag_jemalloc *arena;
    MUST(ag_jemalloc_create(&arena));
    run.allocator = ag_jemalloc_allocator(arena);
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        if (all || chosen[i])
            benchmarks[i].run(&run);
    MUST(ag_jemalloc_destroy(arena));
    return 0;
}
