/* A cap with eviction. The page holds 64 sprites of 8x8, and the default headroom is a fifth. */
#include "support/testing.h"

enum { SLOTS = 64, BELOW_HEADROOM = 51 };

static void add_many(host *h, ag_sprite *sprites, size_t count, uint32_t flags)
{
    for (size_t i = 0; i < count; i++)
        sprites[i] = host_add(h, 8, 8, flags);
}

static size_t count_shown(const host *h, const ag_sprite *sprites, size_t count)
{
    size_t shown = 0;
    for (size_t i = 0; i < count; i++)
        shown += host_shows(h, sprites[i]);
    return shown;
}

HOST_TEST(nothing_is_evicted_while_there_is_headroom)
{
    host_start_tiny(h, 0);
    ag_sprite sprites[BELOW_HEADROOM];
    add_many(h, sprites, BELOW_HEADROOM, AG_SPRITE_EVICTABLE);
    host_frames(h, 20);
    assert_int_equal(count_shown(h, sprites, BELOW_HEADROOM), BELOW_HEADROOM);
}

HOST_TEST(only_evictable_sprites_go_and_the_observer_hears_which, .keeps_history = true)
{
    host_start_tiny(h, 0);
    ag_sprite kept[SLOTS - 1];
    add_many(h, kept, SLOTS - 1, 0);
    ag_sprite cached = host_add_keyed(h, "cached", 8, 8, AG_SPRITE_EVICTABLE);
    host_frames(h, 6);
    assert_int_equal(count_shown(h, kept, SLOTS - 1), SLOTS - 1);
    assert_status(ag_atlas_touch(h->atlas, cached), AG_STALE_HANDLE);
    ag_sprite found;
    assert_status(ag_atlas_find(h->atlas, "cached", 6, &found), AG_NOT_FOUND);

    size_t heard = 0;
    for (const ag_event *event = h->events; event < h->events + h->event_count; event++) {
        if (event->kind != AG_EVENT_EVICTED)
            continue;
        assert_int_equal(event->sprite.bits, cached.bits);
        assert_int_equal(event->location.user_data, image_name(h->identities, 0));
        heard++;
    }
    assert_int_equal(heard, 1);
    assert_int_equal(host_stats(h).sprites_evicted, 1);
}

HOST_TEST(the_least_recently_used_go_first)
{
    host_start_tiny(h, 0);
    enum { COUNT = 400 };
    ag_sprite sprites[COUNT];
    uint32_t last_use[COUNT];
    for (uint32_t now = 0; now < COUNT; now++) {
        sprites[now] = host_add(h, 8, 8, AG_SPRITE_EVICTABLE);
        last_use[now] = now;
        for (int i = 0; i < 3; i++) {
            uint32_t used = now - rng_below(&h->random, now < 100 ? now + 1 : 100);
            if (ag_atlas_touch(h->atlas, sprites[used]) == AG_OK)
                last_use[used] = now;
        }
        host_frames(h, 1);
        uint32_t newest_gone = 0, oldest_kept = now;
        for (uint32_t i = 0; i <= now; i++) {
            bool shown = host_shows(h, sprites[i]);
            if (shown && last_use[i] < oldest_kept)
                oldest_kept = last_use[i];
            if (!shown && last_use[i] > newest_gone)
                newest_gone = last_use[i];
        }
        assert_true(newest_gone <= oldest_kept);
    }
    assert_true(host_stats(h).sprites_evicted >= COUNT - SLOTS);
}

static void start_full_cache(host *h, ag_sprite sprites[SLOTS])
{
    host_start_tiny(h, 0);
    add_many(h, sprites, SLOTS, AG_SPRITE_EVICTABLE);
}

HOST_TEST(a_frame_that_asks_for_too_much_is_told_so_and_keeps_what_it_has)
{
    ag_sprite sprites[SLOTS];
    start_full_cache(h, sprites);
    for (int round = 0; round < 5; round++) {
        host_frames(h, 1);
        for (size_t i = 0; i < SLOTS; i++)
            assert_ok(ag_atlas_touch(h->atlas, sprites[i]));
        ag_sprite extra = host_add(h, 8, 8, AG_SPRITE_EVICTABLE);
        ag_miss misses[2];
        size_t count = COUNT_OF(misses);
        assert_status(ag_atlas_flush(h->atlas, misses, &count), AG_FULL);
        assert_int_equal(count, 1);
        assert_int_equal(misses[0].sprite.bits, extra.bits);
    }
    assert_int_equal(count_shown(h, sprites, SLOTS), SLOTS);
}

HOST_TEST(what_every_frame_draws_survives_a_step_right_after_the_tick)
{
    ag_sprite sprites[SLOTS];
    start_full_cache(h, sprites);
    for (int round = 0; round < 5; round++) {
        host_frames(h, 1);
        host_pump(h); /* as the owner's thread would, before the next frame has touched anything */
        for (size_t i = 0; i < SLOTS; i++)
            assert_ok(ag_atlas_touch(h->atlas, sprites[i]));
    }
}

HOST_TEST(finding_and_updating_count_as_use)
{
    host_start_tiny(h, 0);
    ag_sprite found = host_add_keyed(h, "found", 8, 8, AG_SPRITE_EVICTABLE);
    ag_sprite added = host_add_keyed(h, "added", 8, 8, AG_SPRITE_EVICTABLE);
    ag_sprite updated = host_add(h, 8, 8, AG_SPRITE_EVICTABLE);
    ag_sprite only_looked_up = host_add(h, 8, 8, AG_SPRITE_EVICTABLE);
    for (uint32_t round = 0; round < 2 * SLOTS; round++) {
        assert_ok(ag_atlas_find(h->atlas, "found", 5, &found));
        assert_int_equal(host_add_keyed(h, "added", 8, 8, 0).bits, added.bits);
        host_update(h, updated, 8, 8, image_name(0, round));
        host_add(h, 8, 8, AG_SPRITE_EVICTABLE);
        host_frames(h, 1);
        host_shows(h, only_looked_up);
    }
    assert_false(host_shows(h, only_looked_up));
    /* The updates left it evictable. */
    for (uint32_t round = 0; round < 2 * SLOTS; round++) {
        host_add(h, 8, 8, AG_SPRITE_EVICTABLE);
        host_frames(h, 1);
    }
    assert_false(host_shows(h, updated));
}

HOST_TEST(space_on_its_way_back_counts_as_headroom)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64, .max_pages = 1,
               .headroom_percent = 25);
    ag_sprite sprites[SLOTS];
    add_many(h, sprites, SLOTS, AG_SPRITE_EVICTABLE);
    host_frames(h, 1);
    const ag_snapshot *slow_frame = ag_snapshot_acquire(h->mapping);
    host_frames(h, 20);
    ag_atlas_stats stats = host_stats(h);
    ag_snapshot_release(slow_frame);
    assert_int_equal(stats.free_area, 0);
    assert_int_equal(stats.sprites_evicted, SLOTS / 4);
}

HOST_TEST(an_add_larger_than_the_headroom_gets_room_if_it_waits)
{
    host_start_tiny(h, 0);
    ag_sprite sprites[BELOW_HEADROOM];
    add_many(h, sprites, BELOW_HEADROOM, AG_SPRITE_EVICTABLE);
    host_frames(h, 3);
    ag_sprite large = host_add(h, 48, 48, AG_SPRITE_WAIT_FOR_ROOM);
    for (int round = 0; round < 60 && host_frame(h) == AG_PENDING; round++)
        assert_ok(ag_atlas_touch(h->atlas, sprites[0]));
    assert_true(host_shows(h, large));
    assert_true(host_shows(h, sprites[0]));
}

HOST_TEST(endless_new_keys_run_in_flat_memory_and_are_rarely_refused)
{
    HOST_START(h, .format = AG_FORMAT_R8, .page_width = 128, .max_pages = 2);
    h->options.own_pixels =
        true; /* the other tests check them, and here that would be all of the time */
    enum { WARM_UP = 500, FRAMES = 2500, KEYS_A_FRAME = 6 };
    size_t warm_peak = 0;
    for (uint32_t now = 0; now < FRAMES; now++) {
        for (uint32_t i = 0; i < KEYS_A_FRAME; i++) {
            char key[32];
            snprintf(key, sizeof key, "glyph %u of frame %u", i, now);
            uint32_t width = rng_between(&h->random, 4, 12);
            host_add_keyed(h, key, width, rng_between(&h->random, 8, 12), AG_SPRITE_EVICTABLE);
        }
        host_frame(h);
        if (now == WARM_UP)
            warm_peak = h->allocator.peak_bytes;
    }
    /* Headroom is area, and now and then none of it is in one piece. */
    assert_in_range(host_stats(h).sprites_refused, 0, FRAMES * KEYS_A_FRAME / 200);
    /* The slack is less than two bytes for each later key. */
    assert_in_range(h->allocator.peak_bytes, warm_peak, warm_peak + 20000);
    host_check_regions(h, host_drawn(h));
    assert_int_equal(host_stats(h).memory_bytes, h->allocator.live_bytes);
}
