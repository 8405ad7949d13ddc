/* Bookkeeping per sprite: every byte that a settled atlas or gate holds from its allocator.
 * The atlas's sprites are 8 to 24 texels a side, and its back end keeps no pixels. */
#include "benchmarks.h"
#include "common/grid.h"
#include "common/hosts.h"

enum { FLUSH_EVERY = 1024 };

static double weigh_gate(uint32_t sprites)
{
    counting_allocator counter;
    counting_allocator_init(&counter);
    sprite_grid *grid = grid_create(sprites, &counter.hooks);
    double bytes = (double)counter.live_bytes;
    grid_destroy(grid);
    return bytes / sprites;
}

static double weigh_atlas(uint32_t sprites, bool keyed)
{
    counting_allocator counter;
    counting_allocator_init(&counter);
    host *h = start_threaded(
        false, 0, (ag_atlas_desc){.max_pages = AG_MAX_PAGES, .allocator = &counter.hooks});
    for (uint64_t key = 1; key <= sprites; key++) {
        ag_sprite_desc desc = borrowed(random_glyph(&h->random));
        desc.key = &key;
        desc.key_size = keyed ? sizeof key : 0;
        REQUIRE_OK(ag_atlas_add(h->atlas, &desc, NULL, NULL));
        if (key % FLUSH_EVERY == 0) {
            REQUIRE_OK(host_flush(h));
            ag_atlas_tick(
                h->atlas); /* so that the planner has seen the sprites, as it would have */
        }
    }
    settle(h);
    REQUIRE_EQUAL(host_stats(h).sprites, sprites);
    double bytes = (double)counter.live_bytes;
    stop_threaded(h);
    REQUIRE(counting_allocator_is_clean(&counter));
    return bytes / sprites;
}

void bench_memory(const settings *run)
{
    for (const population *size = populations(run); size->name; size++) {
        report_value("memory", size->name, "gate alone", weigh_gate(size->sprites));
        report_value("memory", size->name, "atlas", weigh_atlas(size->sprites, false));
        report_value("memory", size->name, "atlas, 8-byte keys", weigh_atlas(size->sprites, true));
    }
}
