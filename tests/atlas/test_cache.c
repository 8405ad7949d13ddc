/* Promise 11: what is on screen stays, nothing is evicted in vain, and waits end. */
#include "api/api.h"
#include "cache_load.h"
#include "support/testing.h"

#include <inttypes.h>

enum { CACHED = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM, MOST_FRAMES = 40 };

static void play_loads_within_the_promise(host *h, uint64_t count, uint32_t upkeep_period)
{
    const char *given = getenv("ATLASGATE_SEED");
    uint64_t first = given ? strtoull(given, NULL, 10) : 1, evicted = 0;
    for (uint64_t seed = first; seed < first + (given ? 1 : 1 + (count - 1) / SLOWDOWN); seed++) {
        cache_load load = cache_load_from(seed, 0.6);
        load.upkeep_period = upkeep_period;
        cache_outcome outcome = cache_load_play(h, &load, NULL);
        REQUIRE_THAT(!outcome.late && !outcome.lost && !outcome.stats.sprites_late,
                     "ATLASGATE_SEED=%" PRIu64 ": of %" PRIu64 " adds, %" PRIu64
                     " missed their frame and %" PRIu64 " went while drawn",
                     seed, outcome.added, outcome.late, outcome.lost);
        host_validate(h);
        evicted += outcome.stats.sprites_evicted;
    }
    REQUIRE(evicted > 0);
}

HOST_TEST(a_cache_at_its_cap_misses_no_frame_and_keeps_what_is_drawn, .plain_allocator = true)
{
    play_loads_within_the_promise(h, 24, 0);
}

HOST_TEST(a_cache_misses_no_frame_while_upkeep_is_held_back, .threads = true,
          .plain_allocator = true)
{
    play_loads_within_the_promise(h, 12, 8);
}

HOST_TEST(once_demand_has_fallen_upkeep_chooses_the_victims_again, .threads = true)
{
    cache_load load = {.page_side = 256,
                       .pages = 1,
                       .frames_in_flight = 2,
                       .frames = 40,
                       .upkeep_period = 1,
                       .small = {.rate = 40, .least = 8, .most = 8, .life = 1}};
    REQUIRE_EQUAL(cache_load_play(h, &load, NULL).late, 0);
    const ag_eviction *eviction = &h->atlas->pump.eviction;
    REQUIRE(eviction->owner_chooses);
    for (int round = 0; round < 600; round++) {
        REQUIRE_OK(ag_atlas_reclaim(h->atlas));
        ag_upkeep_run(&h->atlas->pump.upkeep);
        for (int i = 0; i < 3; i++)
            host_add(h, 8, 8, CACHED);
        host_frames(h, 1);
    }
    REQUIRE(!eviction->owner_chooses && !ag_upkeep_has_lists(&eviction->owners_upkeep));
}

HOST_TEST(a_cache_that_is_asked_for_too_much_still_keeps_what_is_drawn, .plain_allocator = true)
{
    uint64_t late = 0;
    for (uint64_t seed = 1; seed <= 1 + 5 / SLOWDOWN; seed++) {
        cache_load load = cache_load_from(seed, 1.3);
        load.frames = 50;
        cache_outcome outcome = cache_load_play(h, &load, NULL);
        REQUIRE_EQUAL(outcome.lost, 0);
        late += outcome.stats.sprites_late;
    }
    REQUIRE(late > 0);
}

/* A page of 256x256 that 1,024 tiles of 8x8 would fill. */
static void start_page(host *h, uint32_t flags, uint32_t headroom_percent)
{
    h->options.frames_in_flight = 3;
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER | flags, .format = AG_FORMAT_R8, .page_width = 256,
               .max_pages = 1, .headroom_percent = headroom_percent);
}

static void add_tiles(host *h, ag_sprite *tiles, size_t count, uint32_t flags)
{
    for (size_t i = 0; i < count; i++)
        tiles[i] = host_add(h, 8, 8, flags);
    host_frames(h, 1);
}

/* So that sprites of one age lie all over the page. */
static void use_in_no_order(host *h, const ag_sprite *tiles, size_t count)
{
    for (int round = 0; round < 20; round++) {
        for (size_t i = 0; i < count / 5; i++)
            ag_atlas_touch(h->atlas, tiles[rng_below(&h->random, (uint32_t)count)]);
        host_frames(h, 1);
    }
    host_frames(h, 3);
}

static void frames_drawing(host *h, uint32_t frames, const ag_sprite *drawn, size_t count)
{
    while (frames--) {
        for (size_t i = 0; i < count; i++)
            REQUIRE_ONE_OF(ag_atlas_touch(h->atlas, drawn[i]), ONLY(AG_OK) | ONLY(AG_PENDING));
        host_frame(h);
    }
}

HOST_TEST(a_large_add_costs_about_its_own_area_even_without_moves)
{
    ag_sprite tiles[1000];
    start_page(h, AG_ATLAS_NO_COMPACTION, 1);
    add_tiles(h, tiles, COUNT_OF(tiles), CACHED);
    use_in_no_order(h, tiles, COUNT_OF(tiles));
    ag_sprite large = host_add(h, 80, 80, CACHED);
    frames_drawing(h, 6, &large, 1);
    REQUIRE(host_shows(h, large));
    assert_in_range(host_stats(h).sprites_evicted, 100 - 24, 120);
    REQUIRE_EQUAL(host_stats(h).sprites_late, 1);
}

HOST_TEST(an_add_that_does_not_wait_finds_room_when_it_is_made_again)
{
    ag_sprite tiles[1000];
    start_page(h, AG_ATLAS_NO_COMPACTION, 1);
    add_tiles(h, tiles, COUNT_OF(tiles), CACHED);
    use_in_no_order(h, tiles, COUNT_OF(tiles));
    int refusals = 0;
    for (; refusals < MOST_FRAMES && (host_add(h, 80, 80, 0), host_frame(h) != AG_OK); refusals++)
        continue;
    assert_in_range(refusals, 1, 5);
    REQUIRE_EQUAL(host_stats(h).sprites_late, refusals);
    assert_in_range(host_stats(h).sprites_evicted, 100 - 24, 120);
}

HOST_TEST(nothing_is_evicted_for_an_add_that_would_still_not_fit)
{
    /* The area would be there each time, but not the shape. */
    static const struct {
        uint32_t side, flags, add_side;
    } obstacles[] = {{140, 0, 130}, {140, AG_SPRITE_EVICTABLE, 130}, {30, AG_SPRITE_PINNED, 230}};
    for (size_t i = 0; i < COUNT_OF(obstacles); i++) {
        ag_sprite tiles[300];
        start_page(h, 0, 0);
        ag_sprite obstacle = host_add(h, obstacles[i].side, obstacles[i].side, obstacles[i].flags);
        add_tiles(h, tiles, COUNT_OF(tiles), CACHED);
        ag_sprite waiter = host_add(h, obstacles[i].add_side, obstacles[i].add_side, CACHED);
        for (int round = 0; round < MOST_FRAMES; round++) {
            host_add(h, obstacles[i].add_side, obstacles[i].add_side, AG_SPRITE_EVICTABLE);
            frames_drawing(h, 1, (ag_sprite[]){obstacle, waiter}, 2);
        }
        REQUIRE_EQUAL(host_stats(h).sprites_evicted, 0);

        host_remove(h, obstacle);
        frames_drawing(h, MOST_FRAMES, &waiter, 1);
        REQUIRE(host_shows(h, waiter));
    }
}

HOST_TEST(sprites_that_are_drawn_are_moved_off_the_site_of_an_add)
{
    ag_sprite tiles[800], drawn[1 + COUNT_OF(tiles) / 9];
    start_page(h, 0, 0);
    add_tiles(h, tiles, COUNT_OF(tiles), CACHED);
    for (size_t i = 1; i < COUNT_OF(drawn); i++)
        drawn[i] = tiles[9 * i];
    drawn[0] = host_add(h, 160, 160, CACHED);
    frames_drawing(h, MOST_FRAMES, drawn, COUNT_OF(drawn));
    REQUIRE(host_shows(h, drawn[0]));
}

static ag_serial add_group(host *h, const uint32_t (*sizes)[2], size_t count)
{
    ag_change changes[8] = {0};
    ag_serial serial;
    for (size_t i = 0; i < count; i++)
        changes[i].desc = host_image(h, sizes[i][0], sizes[i][1], AG_SPRITE_WAIT_FOR_ROOM);
    REQUIRE_OK(ag_atlas_apply(h->atlas, changes, count, &serial));
    for (size_t i = 0; i < count; i++)
        image_free((ag_sprite_desc *)changes[i].desc);
    return serial;
}

HOST_TEST(eviction_and_compaction_each_make_room_for_a_group)
{
    static const uint32_t sizes[][2] = {{48, 48}, {56, 40}, {48, 48}, {20, 70}, {40, 40}, {48, 48}};
    for (int evicts = 0; evicts < 2; evicts++) {
        ag_sprite tiles[1000];
        start_page(h, evicts ? AG_ATLAS_NO_COMPACTION : 0, 1);
        add_tiles(h, tiles, COUNT_OF(tiles), evicts ? CACHED : 0);
        for (size_t i = 0; !evicts && i < COUNT_OF(tiles); i++)
            if (rng_chance(&h->random, 50))
                host_remove(h, tiles[i]);
        if (evicts)
            use_in_no_order(h, tiles, COUNT_OF(tiles));
        ag_serial serial = add_group(h, sizes, COUNT_OF(sizes));
        host_frames_while_pending(h, 100);
        REQUIRE_OK(host_outcome(h, serial));
        REQUIRE(host_stats(h).sprites_evicted < COUNT_OF(tiles) * 2 / 3);
    }
}

HOST_TEST(a_group_that_fills_the_page_gets_it)
{
    static const uint32_t sizes[][2] = {{128, 128}, {128, 128}, {128, 128}, {128, 128}};
    ag_sprite tiles[700];
    start_page(h, 0, 0);
    add_tiles(h, tiles, COUNT_OF(tiles), CACHED);
    use_in_no_order(h, tiles, COUNT_OF(tiles));
    ag_serial serial = add_group(h, sizes, COUNT_OF(sizes));
    host_frames_while_pending(h, MOST_FRAMES);
    REQUIRE_OK(host_outcome(h, serial));
}

HOST_TEST(a_change_that_can_never_fit_fails_at_once)
{
    static const uint32_t too_many[][2] = {{90, 90}, {90, 90}, {90, 90}, {90, 90}, {90, 90}};
    static const uint32_t crossing[][2] = {{256, 8}, {8, 256}};
    ag_sprite tiles[100];
    start_page(h, 0, 0);
    add_tiles(h, tiles, COUNT_OF(tiles), CACHED);
    ag_sprite old = host_show(h, 130, 130);
    ag_serial serials[] = {add_group(h, too_many, COUNT_OF(too_many)),
                           add_group(h, crossing, COUNT_OF(crossing)),
                           host_try_update(h, old, 127, 127).serial};
    host_frame(h);
    for (size_t i = 0; i < COUNT_OF(serials); i++)
        REQUIRE_STATUS(host_outcome(h, serials[i]), AG_FULL);
    host_frames(h, 10);
    REQUIRE(host_shows(h, old));
    REQUIRE_EQUAL(host_stats(h).sprites_evicted, 0);
}

HOST_TEST(an_update_waits_for_as_long_as_it_could_fit)
{
    start_page(h, 0, 0);
    ag_sprite old = host_show(h, 256, 128), other = host_show(h, 8, 8);
    ag_sprite_desc *desc = host_image(h, 256, 128, AG_SPRITE_WAIT_FOR_ROOM);
    ag_serial serial;
    REQUIRE_OK(ag_atlas_update(h->atlas, old, desc, &serial));
    image_free(desc);
    host_frames_while_pending(h, MOST_FRAMES);
    REQUIRE_STATUS(host_outcome(h, serial), AG_PENDING);
    host_remove(h, other);
    host_frames_while_pending(h, MOST_FRAMES);
    REQUIRE_OK(host_outcome(h, serial));
}

HOST_TEST(what_is_still_asked_for_gets_the_room_first)
{
    ag_sprite kept[64], waiting[16];
    host_start_tiny(h, 0);
    add_tiles(h, kept, COUNT_OF(kept), 0);
    for (size_t i = 0; i < COUNT_OF(waiting); i++)
        waiting[i] = host_add(h, 8, 8, CACHED);
    frames_drawing(h, 5, waiting + 12, 4);
    for (size_t i = 0; i < 4; i++)
        host_remove(h, kept[i]);
    frames_drawing(h, 5, waiting + 12, 4);
    for (size_t i = 0; i < COUNT_OF(waiting); i++)
        REQUIRE_EQUAL(host_shows(h, waiting[i]), i >= 12);

    /* The others have only given way. */
    for (size_t i = 4; i < COUNT_OF(kept); i++)
        host_remove(h, kept[i]);
    host_frames_while_pending(h, MOST_FRAMES);
    REQUIRE_EQUAL(host_stats(h).sprites_added, COUNT_OF(kept) + COUNT_OF(waiting));
}

/* Among so many sprites a search takes many frames. */
HOST_TEST(a_large_cache_is_not_emptied_after_a_burst, .plain_allocator = true)
{
    cache_load load = {.page_side = 2048,
                       .pages = 8,
                       .frames_in_flight = 3,
                       .frames = 40,
                       .small = {.rate = 2000, .least = 8, .most = 28, .life = 1}};
    REQUIRE_EQUAL(cache_load_play(h, &load, NULL).late, 0);
    host_frames(h, 40);
    ag_atlas_stats stats = host_stats(h);
    REQUIRE(stats.sprites_evicted > 0);
    REQUIRE(stats.live_area > UINT64_C(8) * 2048 * 2048 * 55 / 100);
}

HOST_TEST(the_headroom_follows_demand_and_lag_up_and_down)
{
    enum { A_FRAME = 70, CAP = 256 * 256 };
    uint64_t busy[2];
    for (int slow = 0; slow < 2; slow++) {
        ag_sprite tiles[A_FRAME];
        h->options.frames_in_flight = slow ? 5 : 2;
        HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .format = AG_FORMAT_R8, .page_width = 256,
                   .max_pages = 1);
        h->options.own_pixels = true;
        for (int round = 0; round < 100; round++)
            add_tiles(h, tiles, A_FRAME, CACHED);
        busy[slow] = host_stats(h).headroom_area;
        REQUIRE(busy[slow] >= h->options.frames_in_flight * A_FRAME * 64);
        for (int round = 0; round < 600; round++)
            add_tiles(h, tiles, 2, CACHED);
        assert_in_range(host_stats(h).headroom_area, CAP / 5, CAP / 5 + 1);
        REQUIRE(host_stats(h).live_area > CAP * 7 / 10);
    }
    REQUIRE(busy[0] < busy[1]);
}
