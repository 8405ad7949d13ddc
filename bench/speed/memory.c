/* Bookkeeping per sprite: every byte that a settled atlas or gate holds from its allocator.
 * The atlas's sprites are 8 to 24 texels a side, and its back end keeps no pixels. */
#include "benchmarks.h"
#include "scene.h"
#include "stage.h"

#include <stdatomic.h>

enum { FLUSH_EVERY = 1024, MOST_KEYED = 1 << 16 };

/* An allocator that counts what passes through it to another. */
typedef struct counting {
    ag_allocator hooks;
    const ag_allocator *inner;
    atomic_size_t bytes; /* not yet released */
} counting;

static void *allocate(void *user, size_t size, size_t alignment)
{
    counting *counter = user;
    void *memory = counter->inner->allocate(counter->inner->user, size, alignment);
    counter->bytes += memory ? size : 0;
    return memory;
}

static void release(void *user, void *memory, size_t size)
{
    counting *counter = user;
    counter->inner->release(counter->inner->user, memory, size);
    counter->bytes -= size;
}

static void counting_init(counting *counter, const ag_allocator *inner)
{
    *counter = (counting){.hooks = {counter, allocate, release}, .inner = inner};
}

static double weigh_gate(const settings *run, uint32_t sprites)
{
    counting counter;
    counting_init(&counter, run->allocator);
    scene *world = scene_create(sprites, &counter.hooks);
    double bytes = (double)counter.bytes;
    scene_destroy(world);
    return bytes / sprites;
}

static double weigh_atlas(const settings *run, uint32_t sprites, bool keyed)
{
    counting counter;
    counting_init(&counter, run->allocator);
    stage *set = stage_create((stage_desc){
        .atlas = {.max_pages = AG_MAX_PAGES, .allocator = &counter.hooks},
        .without_pixels = true,
    });
    uint64_t random = 1;
    for (uint64_t key = 1; key <= sprites; key++) {
        uint32_t width = 8 + random_below(&random, 17);
        ag_sprite_desc desc = stage_sprite(width, 8 + random_below(&random, 17), NULL);
        if (keyed) {
            desc.key = &key;
            desc.key_size = sizeof key;
        }
        ag_sprite sprite;
        MUST(ag_atlas_add(set->atlas, &desc, &sprite, NULL));
        if (key % FLUSH_EVERY == 0)
            MUST(ag_atlas_flush(set->atlas, NULL, NULL));
    }
    stage_settle(set);
    require(stage_stats(set).sprites == sprites, "every sprite to be visible");
    double bytes = (double)counter.bytes;
    stage_destroy(set);
    require(counter.bytes == 0, "the atlas to give everything back");
    return bytes / sprites;
}

void bench_memory(const settings *run)
{
    for (const population *size = populations(run); size->name; size++) {
        report_value("memory", size->name, "gate alone", weigh_gate(run, size->sprites));
        report_value("memory", size->name, "atlas", weigh_atlas(run, size->sprites, false));
        if (size->sprites <= MOST_KEYED)
            report_value("memory", size->name, "atlas, 8-byte keys",
                         weigh_atlas(run, size->sprites, true));
    }
}
