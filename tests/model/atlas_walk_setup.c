/* Each seed's own atlas. Pages are a few sprites wide, so that they fill and fragment at once. */
#include "atlas_walk.h"

#define ANY_OF(random, array) ((array)[rng_below(random, COUNT_OF(array))])

static uint32_t flag_by_chance(rng *random, uint32_t percent, uint32_t flag)
{
    return rng_chance(random, percent) ? flag : 0;
}

static void configure_pages(atlas_walk *walk, ag_atlas_desc *desc)
{
    static const ag_format formats[] = {AG_FORMAT_R8,      AG_FORMAT_R8,  AG_FORMAT_RGBA8,
                                        AG_FORMAT_RGBA16F, AG_FORMAT_BC1, AG_FORMAT_ASTC_6X6};
    static const uint32_t levels[] = {1, 1, 1, 1, 1, 2, 2, 3};
    rng *random = &walk->random;
    desc->format = ANY_OF(random, formats);
    desc->levels = ANY_OF(random, levels);
    desc->gutter = rng_below(random, 3);
    desc->flags |= desc->gutter ? 0 : AG_ATLAS_NO_GUTTER;

    uint32_t cell = model_cell(&walk->model), across = rng_between(random, 16, 36);
    desc->page_width = across * cell;
    desc->page_height =
        rng_chance(random, 60) ? desc->page_width : rng_between(random, 12, 36) * cell;
    desc->max_pages = rng_between(random, 1, 4);
    if (rng_chance(random, 20)) {
        desc->flags |= AG_ATLAS_ONE_GROWING_PAGE;
        desc->max_pages = 0;
        desc->min_side = rng_between(random, 2, 10) * cell;
    }
    walk->longest_side = across * cell / (rng_chance(random, 8) ? 1 : rng_between(random, 3, 6));
    uint64_t page_area = (uint64_t)desc->page_width * desc->page_height;
    desc->move_budget = rng_chance(random, 50) ? page_area / rng_between(random, 1, 40) : 0;
}

static void configure_limits(rng *random, ag_atlas_desc *desc)
{
    desc->headroom_percent = rng_chance(random, 50) ? rng_between(random, 1, 90) : 0;
    desc->max_queued_changes = rng_chance(random, 20) ? rng_between(random, 1, 12) : 0;
    desc->max_queued_bytes = rng_chance(random, 10) ? rng_between(random, 1, 2000) : 0;
    desc->max_retired_bytes = rng_chance(random, 10) ? rng_between(random, 1, 40000) : 0;
}

static void configure_backend(atlas_walk *walk)
{
    rng *random = &walk->random;
    walk->backend.copy_mode = (ag_copy_mode)rng_below(random, 3);
    walk->backend.batch_bytes = rng_chance(random, 50) ? rng_between(random, 1, 600) : 0;
    walk->backend.no_drain = rng_chance(random, 10);
    walk->faults = flag_by_chance(random, 50, ONLY(AG_COPY_FAILED));
    walk->faults |= flag_by_chance(random, 30, ONLY(AG_DEVICE_LOST));
}

void walk_configure(atlas_walk *walk, ag_atlas_desc *desc)
{
    static const uint32_t percents[] = {0, 0, 10, 40, 100};
    rng *random = &walk->random;
    desc->flags = AG_ATLAS_NO_THREADS | flag_by_chance(random, 30, AG_ATLAS_POISON);
    desc->flags |= flag_by_chance(random, 15, AG_ATLAS_NO_COMPACTION);
    configure_pages(walk, desc);
    configure_limits(random, desc);
    configure_backend(walk);
    walk->model.may_move = !(desc->flags & AG_ATLAS_NO_COMPACTION);
    walk->evictable_percent = ANY_OF(random, percents);
    walk->waiting_percent = ANY_OF(random, percents);
    walk->pinned_percent = ANY_OF(random, percents) / 3;
    walk->keys = rng_chance(random, 40) ? 3 : WALK_KEYS;
    walk->keyed_percent = rng_between(random, 10, 80);
    walk->most_sprites = rng_between(random, 6, 60);
    walk->observer_calls = rng_chance(random, 25);
    narrate("flags %#x, format %d, %u levels, gutter %u, %u pages of %ux%u, from %u, copy mode %d",
            desc->flags, desc->format, desc->levels, desc->gutter, desc->max_pages,
            desc->page_width, desc->page_height, desc->min_side, walk->backend.copy_mode);
}
