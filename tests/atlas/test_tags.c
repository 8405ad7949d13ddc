#include "api/api.h"
#include "layout/state.h"
#include "platform/clock.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_SPRITES = 24000, MOST_PAGES = 128, FRAMES_AT_REST = 80, MOST_FRAMES = 3000 };

typedef struct tag_load {
    const char *name;
    uint32_t page, sprites, tags, least_side, most_side;
    uint32_t percent_untagged, pinned_in_thousand;
    uint32_t churn_frames, percent_left; /* after the churn */
    uint32_t max_pages;
} tag_load;

static const tag_load tag_loads[] = {
    {"windows", 512, 2700, 49, 16, 64, .percent_left = 100},
    {"windows, churned", 512, 2700, 49, 16, 64, .churn_frames = 100, .percent_left = 100},
    {"windows, thinned", 512, 2700, 49, 16, 64, .churn_frames = 30, .percent_left = 60},
    {"near the cap", 512, 2700, 49, 16, 64, .percent_left = 100, .max_pages = 24},
    {"large pages", 1024, 2700, 49, 32, 96, .churn_frames = 30, .percent_left = 100},
    {"few large tags", 256, 3000, 6, 8, 40, .churn_frames = 60, .percent_left = 80},
    {"many small tags", 256, 9000, 2000, 6, 24, .churn_frames = 60, .percent_left = 80},
    {"tags of a page", 512, 2700, 20, 16, 64, .churn_frames = 30, .percent_left = 100},
    {"glyphs", 512, 12000, 100, 6, 18, .churn_frames = 30, .percent_left = 80},
    {"mostly untagged", 512, 3000, 12, 16, 64, 80, .churn_frames = 60, .percent_left = 80},
    {"beside pins", 512, 3000, 40, 16, 64, 30, 10, .churn_frames = 60, .percent_left = 80},
};

typedef struct tag_scene {
    host *h;
    tag_load load;
    bool uses_tags;
    rng random;
    struct {
        ag_sprite sprite;
        uint32_t tag;
        uint64_t area;
    } items[MOST_SPRITES];
} tag_scene;

/* An update is given a tag that it must ignore. */
static void upload_item(tag_scene *scene, uint32_t at)
{
    const tag_load *load = &scene->load;
    uint32_t width = rng_between(&scene->random, load->least_side, load->most_side);
    uint32_t height = rng_between(&scene->random, load->least_side, load->most_side);
    bool pinned = rng_below(&scene->random, 1000) < load->pinned_in_thousand;
    ag_sprite *sprite = &scene->items[at].sprite;
    ag_sprite_desc *desc =
        host_image(scene->h, width, height, pinned && !scene->items[at].tag ? AG_SPRITE_PINNED : 0);
    desc->tag = scene->uses_tags ? (uint64_t)(sprite->bits ? at : scene->items[at].tag) << 40 : 0;
    assert_ok(sprite->bits ? ag_atlas_update(scene->h->atlas, *sprite, desc, NULL)
                           : ag_atlas_add(scene->h->atlas, desc, sprite, NULL));
    image_free(desc);
    scene->items[at].area = (uint64_t)(width + 2) * (height + 2);
}

static void remove_item(tag_scene *scene, uint32_t at)
{
    host_remove(scene->h, scene->items[at].sprite);
    scene->items[at].sprite = (ag_sprite){0};
}

/* The tags are added interleaved, so that each is on every page at first. */
static tag_scene *play_scene(host *h, tag_load load, bool uses_tags, uint32_t flags)
{
    tag_scene *scene = must_allocate(1, sizeof *scene);
    scene->h = h;
    scene->load = load;
    scene->uses_tags = uses_tags;
    scene->random = (rng){load.sprites};
    HOST_START(h, .page_width = load.page, .levels = 1,
               .max_pages = load.max_pages ? load.max_pages : MOST_PAGES, .flags = flags);
    for (uint32_t at = 0; at < load.sprites; at++) {
        scene->items[at].tag =
            rng_chance(&scene->random, load.percent_untagged) ? 0 : 1 + at % load.tags;
        upload_item(scene, at);
        if (at % (load.sprites / 8) == 0)
            host_frames(h, 1);
    }
    for (uint32_t frame = 0; frame < load.churn_frames; frame++) {
        for (uint32_t change = 0; change < load.sprites / 100; change++) {
            uint32_t at = rng_below(&scene->random, load.sprites);
            if (rng_chance(&scene->random, 70))
                remove_item(scene, at);
            upload_item(scene, at);
        }
        host_frames(h, 1);
    }
    for (uint32_t at = 0; at < load.sprites; at++)
        if (!rng_chance(&scene->random, load.percent_left))
            remove_item(scene, at);
    host_frames(h, 1);
    return scene;
}

/* How many tags lie on more than one page above what their area needs. */
static uint32_t count_scattered(const tag_scene *scene)
{
    struct {
        bool is_on[MOST_PAGES];
        uint64_t pages, area;
    } *tags = must_allocate(scene->load.tags + 1, sizeof *tags);
    for (uint32_t at = 0; at < scene->load.sprites; at++) {
        if (!scene->items[at].sprite.bits)
            continue;
        uint32_t tag = scene->items[at].tag;
        uint32_t page = host_locate(scene->h, scene->items[at].sprite).page_index;
        tags[tag].pages += !tags[tag].is_on[page];
        tags[tag].is_on[page] = true;
        tags[tag].area += scene->items[at].area;
    }
    uint64_t page_area = (uint64_t)scene->load.page * scene->load.page;
    uint32_t count = 0;
    for (uint32_t tag = 1; tag <= scene->load.tags; tag++)
        count += tags[tag].pages > (tags[tag].area + page_area - 1) / page_area + 1;
    free(tags);
    return count;
}

typedef struct tag_result {
    uint32_t pages, scattered, most_pages, frames;
    uint64_t moved;
} tag_result;

static tag_result draw_until_rest(const tag_scene *scene)
{
    tag_result result = {0};
    for (uint32_t still = 0; still < FRAMES_AT_REST; result.frames++) {
        assert_true(result.frames < MOST_FRAMES);
        host_frames(scene->h, 1);
        ag_atlas_stats stats = host_stats(scene->h);
        still = stats.sprites_moved == result.moved ? still + 1 : 0;
        result.moved = stats.sprites_moved;
        result.pages = stats.pages;
        result.most_pages = stats.pages > result.most_pages ? stats.pages : result.most_pages;
    }
    result.frames -= FRAMES_AT_REST;
    result.scattered = count_scattered(scene);
    return result;
}

static tag_result compact_scene(const tag_scene *scene)
{
    host_compact(scene->h);
    ag_atlas_stats stats = host_stats(scene->h);
    return (tag_result){stats.pages, count_scattered(scene), .moved = stats.sprites_moved};
}

static tag_result measure_load(host *h, tag_load load, bool uses_tags, bool compacts)
{
    tag_scene *scene = play_scene(h, load, uses_tags, compacts ? AG_ATLAS_NO_COMPACTION : 0);
    tag_result result = compacts ? compact_scene(scene) : draw_until_rest(scene);
    free(scene);
    return result;
}

static void check_loads(host *h, bool compacts)
{
    uint32_t misses = 0;
    for (size_t at = 0; at < COUNT_OF(tag_loads); at += 1 + SLOWDOWN / 3) {
        const tag_load *load = &tag_loads[at];
        tag_result without = measure_load(h, *load, false, compacts);
        tag_result with = measure_load(h, *load, true, compacts);
        printf(
            "%-18s pages %u -> %u, scattered %u -> %u, peak %u -> %u, frames %u, moves %u -> %u\n",
            load->name, without.pages, with.pages, without.scattered, with.scattered,
            without.most_pages, with.most_pages, with.frames, (uint32_t)without.moved,
            (uint32_t)with.moved);
        /* With threads, how tight the pages end up differs from run to run. */
        with.pages = h->options.threads ? 0 : with.pages;
        misses +=
            !without.scattered || with.scattered || with.pages > (without.pages * 105 + 99) / 100;
    }
    assert_int_equal(misses, 0);
}

HOST_TEST(frames_gather_each_tag_for_few_more_pages_and_come_to_rest, .gpu.no_texels = true)
{
    check_loads(h, false);
}

HOST_TEST(a_full_compaction_gathers_each_tag_for_few_more_pages, .gpu.no_texels = true)
{
    check_loads(h, true);
}

static const tag_load small_tag_load = {"small", 128, 600, 15, 6, 20, 20, 20, 10, 90, 0};

/* Every frame checks every texel too. */
static void check_pixels_across_gathering(host *h, bool compacts)
{
    tag_scene *scene =
        play_scene(h, small_tag_load, true, AG_ATLAS_POISON | AG_ATLAS_NO_COMPACTION);
    assert_true(count_scattered(scene) > small_tag_load.tags / 2);
    size_t count = host_check_regions(h, host_drawn(h));
    if (compacts) {
        host_compact(h);
    } else {
        ag_atlas_set_move_budget(h->atlas, 2000);
        for (uint64_t end = ag_now() + HANG_NS; count_scattered(scene) && ag_now() < end;)
            host_frames(h, 1);
    }
    assert_int_equal(count_scattered(scene), 0);
    host_frames(h, 1);
    assert_int_equal(host_check_regions(h, host_drawn(h)), count);
    free(scene);
}

HOST_TEST(gathered_sprites_keep_their_pixels_with_and_without_threads)
{
    for (int kind = 0; kind < 8; kind++) {
        h->options.threads = kind & 1;
        h->options.gpu.copy_mode = kind & 2 ? AG_COPY_BETWEEN_PAGES : 0;
        check_pixels_across_gathering(h, kind & 4);
        host_stop(h);
    }
}

HOST_TEST(a_full_compaction_gathers_each_tag_with_threads, .gpu.no_texels = true, .threads = true)
{
    check_loads(h, true);
}

HOST_TEST(gathering_keeps_to_the_budget_and_opens_few_pages, .gpu.no_texels = true)
{
    enum { BUDGET = 20000 };
    tag_scene *scene = play_scene(h, tag_loads[0], true, AG_ATLAS_NO_COMPACTION);
    ag_atlas_stats first = host_stats(h), last = first;
    ag_atlas_set_move_budget(h->atlas, BUDGET);
    for (uint32_t frame = 0; frame < MOST_FRAMES && count_scattered(scene); frame++) {
        host_frames(h, 1);
        ag_atlas_stats now = host_stats(h);
        assert_true(now.texels_moved <= (uint64_t)(frame + 1) * BUDGET);
        assert_true(now.pages <= first.pages * 3 / 2);
        last = now;
    }
    assert_true(last.sprites_moved > 0);
    assert_int_equal(count_scattered(scene), 0);
    free(scene);
}

HOST_TEST(a_second_compaction_moves_no_tagged_sprite, .gpu.no_texels = true)
{
    tag_scene *scene = play_scene(h, small_tag_load, true, 0);
    uint64_t moved = compact_scene(scene).moved;
    assert_int_equal(compact_scene(scene).moved, moved);
    assert_int_equal(draw_until_rest(scene).moved, moved);
    free(scene);
}

HOST_TEST(a_tag_that_pins_keep_apart_comes_to_rest_and_is_gathered_once_they_go,
          .gpu.no_texels = true)
{
    tag_scene *scene = play_scene(h, small_tag_load, true, AG_ATLAS_NO_COMPACTION);
    for (int pinned = 1; pinned >= 0; pinned--) {
        for (uint32_t at = 0; at < small_tag_load.sprites; at++)
            if (scene->items[at].sprite.bits && scene->items[at].tag == 1)
                assert_ok(ag_atlas_pin(h->atlas, scene->items[at].sprite, pinned, NULL));
        ag_atlas_set_move_budget(h->atlas, 4000);
        assert_int_equal(draw_until_rest(scene).scattered, pinned);
    }
    free(scene);
}

/* The most counted work of a frame, while interleaved tags are gathered. */
static uint64_t measure_worst_frame(host *h, uint32_t sprites, uint32_t tags)
{
    tag_load load = {"", 512, sprites, tags, 8, 24, .percent_left = 100};
    tag_scene *scene = play_scene(h, load, true, AG_ATLAS_NO_COMPACTION);
    const uint64_t *steps = &h->atlas->pump.space.layout->store.work.steps;
    uint64_t worst = 0;
    ag_atlas_set_move_budget(h->atlas, UINT64_MAX);
    for (int frame = 0; frame < 150; frame++) {
        uint64_t before = *steps;
        host_frames(h, 1);
        worst = AG_MAX(worst, *steps - before);
    }
    assert_true(host_stats(h).sprites_moved > 0);
    free(scene);
    return worst;
}

HOST_TEST(gathering_costs_a_frame_no_more_in_a_large_atlas, .gpu.no_texels = true)
{
    for (uint32_t tags = 4; tags <= 400; tags *= 100) {
        uint64_t in_small_atlas = measure_worst_frame(h, MOST_SPRITES / 6, tags);
        assert_true(measure_worst_frame(h, MOST_SPRITES, tags) <= 2 * in_small_atlas);
    }
}
