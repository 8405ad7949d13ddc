/* The same burst of adds from one thread, and shared among four that add at once.
 *
 * The atlas has threads, and a GPU that keeps no texels. The clock runs from the start of the adds
 * until a flush has made the last one visible. */
#include "benchmarks.h"
#include "common/hosts.h"

enum { BURST = 12000, MOST_PRODUCERS = 4 };

typedef struct producer {
    ag_atlas *atlas;
    ag_sprite *sprites;
    size_t count;
    pthread_barrier_t *start;
    pthread_t thread;
    uint64_t started_at;
} producer;

static void *produce(void *argument)
{
    producer *self = argument;
    rng random = {self->count};
    pthread_barrier_wait(self->start);
    self->started_at = now_ns();
    for (size_t i = 0; i < self->count; i++) {
        ag_sprite_desc desc = random_glyph(&random);
        REQUIRE_OK(ag_atlas_add(self->atlas, &desc, &self->sprites[i], NULL));
    }
    return NULL;
}

static double time_burst(host *h, ag_sprite *sprites, unsigned count)
{
    producer producers[MOST_PRODUCERS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, count);
    for (unsigned i = 0; i < count; i++) {
        size_t share = BURST / count;
        producers[i] = (producer){h->atlas, sprites + i * share, share, .start = &start};
        producers[i].thread = start_thread(produce, &producers[i]);
    }
    uint64_t started_at = UINT64_MAX;
    for (unsigned i = 0; i < count; i++) {
        pthread_join(producers[i].thread, NULL);
        started_at = MIN(started_at, producers[i].started_at);
    }
    REQUIRE_OK(host_flush(h));
    double ns = (double)(now_ns() - started_at) / BURST;
    pthread_barrier_destroy(&start);
    remove_random(h, sprites, BURST, BURST);
    return ns;
}

void bench_producers(const settings *run)
{
    host *h = start_threaded(false, 0, (ag_atlas_desc){.format = AG_FORMAT_R8});
    ag_sprite *sprites = allocate_touched(BURST, sizeof *sprites);
    series one = {0}, four = {0};
    FOR_SECONDS(run, 3) {
        series_add(&one, time_burst(h, sprites, 1));
        series_add(&four, time_burst(h, sprites, MOST_PRODUCERS));
    }
    report_series("producers", "12,000 adds", "one thread", &one);
    report_series("producers", "12,000 adds", "four threads", &four);
    stop_threaded(h);
    free(sprites);
}
