/* Walking a snapshot, poison, and recording a trace. */
#include "support/sampler.h"
#include "support/testing.h"

enum { COUNT = 80 };

HOST_TEST(a_walk_finds_every_sprite_and_page_of_its_own_snapshot)
{
    HOST_START(h, .page_width = 64);
    ag_sprite added[COUNT];
    host_fragment(h, added, COUNT, 24, 0);
    ag_atlas_stats then = host_stats(h);
    const ag_snapshot *snapshot = host_drawn(h);
    host_frames(h, 1);

    ag_page pages[64];
    size_t page_count = ag_snapshot_pages(snapshot, pages, COUNT_OF(pages));
    assert_int_equal(page_count, then.pages);
    assert_int_equal(host_check_regions(h, snapshot), COUNT);
    uint64_t area = 0;
    for (slot_list each = {.snapshot = snapshot}; next_slot(&each);) {
        assert_int_equal(pages[each.info->location.page_index].id, each.info->location.page_id);
        assert_int_equal(each.info->region.width, each.info->location.rect.width + 2);
        area += (uint64_t)each.info->region.width * each.info->region.height;
    }
    assert_int_equal(area, then.live_area);
    assert_int_equal(host_check_regions(h, host_drawn(h)), COUNT / 4);
}

static bool is_magenta(host *h, ag_location stale, uint32_t level)
{
    page_view page = mock_page(h->mock, stale.page_id);
    colour corner = sample_bilinear(&page, level, sample_point_of(&stale, 0, 1));
    return colour_distance(corner, (colour){1, 0, 1, 1}) == 0;
}

HOST_TEST(poison_paints_a_region_once_no_frame_draws_it)
{
    for (int poison = 0; poison < 2; poison++) {
        host_start(h,
                   (ag_atlas_desc){.flags = AG_ATLAS_NO_COMPACTION | (poison ? AG_ATLAS_POISON : 0),
                                   .levels = 2,
                                   .page_width = 64});
        ag_sprite removed = host_add(h, 8, 8, 0), updated = host_add(h, 8, 8, 0);
        host_frames(h, 1);
        ag_location stale[] = {host_locate(h, removed), host_locate(h, updated)};
        host_remove(h, removed);
        host_update(h, updated, 8, 8, 0);
        host_frames(h, 1);
        assert_false(is_magenta(h, stale[0], 0) || is_magenta(h, stale[1], 0));
        host_frames(h, 2);
        for (uint32_t i = 0; i < 4; i++)
            assert_int_equal(is_magenta(h, stale[i % 2], i / 2), poison);
    }
}

HOST_TEST(poison_never_lands_on_the_next_sprite_there, .gpu.on_drain = MOCK_HOLD)
{
    HOST_START(h, .flags = AG_ATLAS_POISON, .page_width = 64);
    ag_sprite sprites[24] = {{0}};
    for (uint32_t round = 0; round < 300; round++) {
        ag_sprite *sprite = &sprites[rng_below(&h->random, COUNT_OF(sprites))];
        if (sprite->bits)
            host_remove(h, *sprite);
        *sprite = host_add(h, rng_between(&h->random, 4, 24), 14, 0);
        host_frame(h);
        mock_batch batches[16];
        size_t count = mock_unfinished(h->mock, batches, COUNT_OF(batches));
        for (size_t i = 0; i < count && i < COUNT_OF(batches); i++)
            mock_settle(h->mock, batches[i].id,
                        rng_chance(&h->random, 60) ? MOCK_FINISH : MOCK_HOLD);
    }
    assert_true(mock_get_stats(h->mock).uploads > host_stats(h).sprites_added + 200);
}

/* Plays the trace as `atlasgate replay` reads it, and returns the area that is live at its end. */
static uint64_t replay(const char *trace, uint32_t *frames)
{
    struct {
        char id[32];
        unsigned width, height;
    } live[COUNT] = {0}, entry;
    size_t count = 0;
    uint64_t area = 0;
    for (const char *line = strchr(trace, '\n') + 1; *line; line = strchr(line, '\n') + 1) {
        bool adds = sscanf(line, "add %31s %u %u", entry.id, &entry.width, &entry.height) == 3;
        if (!adds && sscanf(line, "remove %31s", entry.id) != 1) {
            assert_memory_equal(line, "frame\n", 6);
            ++*frames;
            continue;
        }
        size_t i = 0;
        while (i < count && strcmp(live[i].id, entry.id) != 0)
            i++;
        assert_int_equal(i == count, adds);
        if (adds) {
            live[count++] = entry;
            area += (uint64_t)entry.width * entry.height;
        } else {
            area -= (uint64_t)live[i].width * live[i].height;
            live[i] = live[--count];
        }
    }
    return area;
}

HOST_TEST(a_recorded_trace_replays_to_the_same_sprites, .keeps_history = true)
{
    host_start_tiny(h, 0);
    ag_sprite removed = host_add(h, 8, 4, 0), updated = host_add(h, 3, 5, 0);
    host_add(h, 0, 0, 0);
    host_add(h, 56, 56, AG_SPRITE_EVICTABLE);
    host_frames(h, 2);
    host_remove(h, removed);
    host_update(h, updated, 6, 7, 0);
    host_frames(h, 3);
    host_add(h, 20, 20, AG_SPRITE_WAIT_FOR_ROOM);
    for (int round = 0; round < 20; round++)
        host_frame(h);
    host_pump(h);

    assert_int_equal(host_stats(h).sprites_evicted, 1);
    assert_memory_equal(h->trace, "page 64 64\n", 11);
    uint32_t frames = 0;
    assert_int_equal(replay(h->trace, &frames), 6 * 7 + 20 * 20);
    assert_int_equal(frames, h->frame_count);
}
