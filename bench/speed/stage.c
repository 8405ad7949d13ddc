#include "stage.h"

#include <stdlib.h>

enum { BLANK_SIDE = 64, FLUSH_EVERY = 1024, POLL_NS = 100000, PATIENCE_SECONDS = 30 };

static void finish_batches(void *user)
{
    stage *set = user;
    for (ag_batch batch; ag_atlas_take_batch(set->atlas, &batch);)
        MUST(ag_atlas_report(set->atlas, batch.id, AG_REPORT_FINISHED));
}

stage *stage_create(stage_desc desc)
{
    stage *set = must_allocate(1, sizeof *set);
    ag_threads_desc threads = {.struct_size = sizeof threads,
                               .flags = desc.thread_flags,
                               .allocator = desc.atlas.allocator};
    ag_backend drained = {.struct_size = sizeof drained, .user = set, .drain = finish_batches};
    if (desc.without_pixels) {
        threads.flags |= AG_THREADS_NO_WORKERS;
        desc.atlas.backend = &drained;
    } else {
        threads.workers = 1;
        MUST(ag_cpu_create(desc.atlas.allocator, &set->cpu));
        desc.atlas.backend = ag_cpu_backend(set->cpu);
    }
    MUST(ag_threads_create(&threads, &set->threads));
    desc.atlas.struct_size = sizeof desc.atlas;
    desc.atlas.threads = set->threads;
    MUST(ag_atlas_create(&desc.atlas, &set->atlas));
    set->mapping = ag_atlas_mapping(set->atlas);
    return set;
}

void stage_destroy(stage *set)
{
    MUST(ag_atlas_destroy(set->atlas));
    MUST(ag_threads_destroy(set->threads));
    MUST(ag_cpu_destroy(set->cpu));
    free(set);
}

ag_sprite_desc stage_sprite(uint32_t width, uint32_t height, const void *pixels)
{
    static const uint32_t blank[BLANK_SIDE * BLANK_SIDE];
    return (ag_sprite_desc){.struct_size = sizeof(ag_sprite_desc),
                            .flags = AG_SPRITE_BORROW_PIXELS,
                            .width = width,
                            .height = height,
                            .pixels = pixels ? pixels : blank,
                            .timeout_ns = AG_FOREVER};
}

void stage_fill(stage *set, uint32_t side, ag_sprite *sprites, size_t count)
{
    ag_sprite_desc desc = stage_sprite(side, side, NULL);
    for (size_t i = 1; i <= count; i++) {
        MUST(ag_atlas_add(set->atlas, &desc, &sprites[i - 1], NULL));
        if (i % FLUSH_EVERY == 0 || i == count)
            MUST(ag_atlas_flush(set->atlas, NULL, NULL));
    }
}

void stage_thin(stage *set, ag_sprite *sprites, size_t count, size_t removed, uint64_t *random)
{
    for (size_t left = count; left > count - removed; left--) {
        ag_sprite *chosen = &sprites[random_below(random, (uint32_t)left)];
        MUST(ag_atlas_remove(set->atlas, *chosen, NULL));
        *chosen = sprites[left - 1];
    }
    stage_settle(set);
}

void stage_settle(stage *set)
{
    for (uint64_t start = now_ns();; sleep_until(now_ns() + POLL_NS)) {
        MUST(ag_atlas_flush(set->atlas, NULL, NULL));
        ag_atlas_stats stats = stage_stats(set);
        if (!stats.waiting_for && !stats.waiting_area && !stats.reserved_area)
            return;
        require((now_ns() - start) / 1000000000u < PATIENCE_SECONDS, "the atlas to settle");
    }
}

ag_atlas_stats stage_stats(stage *set)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    MUST(ag_atlas_get_stats(set->atlas, &stats));
    return stats;
}
