/* Giving back what is not needed: a soft budget, a greatest age, ag_atlas_trim(), and the
 * bookkeeping of an atlas that has been emptied. */
#include "support/testing.h"

enum { CACHED = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM, PAGE = 128 * 128 };

static void add_glyphs(host *h, ag_sprite *glyphs, size_t count, uint32_t flags)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t width = rng_between(&h->random, 4, 10);
        ag_sprite glyph = host_add(h, width, rng_between(&h->random, 6, 10), flags);
        if (glyphs)
            glyphs[i] = glyph;
    }
}

static void touch_all(host *h, const ag_sprite *sprites, size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE_ONE_OF(ag_atlas_touch(h->atlas, sprites[i]), ONLY(AG_OK) | ONLY(AG_PENDING));
}

HOST_TEST(a_burst_passes_the_budget_and_the_pages_come_back_within_it, .gpu.no_texels = true)
{
    for (int grows = 0; grows < 2; grows++) {
        ag_sprite drawn[100];
        HOST_START(h, .flags = grows ? AG_ATLAS_ONE_GROWING_PAGE : 0,
                   .page_width = grows ? 512 : 128, .min_side = 64, .max_pages = 16,
                   .area_budget = 4 * PAGE);
        add_glyphs(h, NULL, 2000, CACHED);
        add_glyphs(h, drawn, COUNT_OF(drawn), CACHED);
        host_frames(h, 1);
        REQUIRE(host_stats(h).total_area > 8 * PAGE);
        for (int round = 0; round < 400; round++) {
            touch_all(h, drawn, COUNT_OF(drawn));
            add_glyphs(h, NULL, 3, CACHED);
            host_frames(h, 1);
            if (round >= 300)
                assert_in_range(host_stats(h).total_area, 0, 4 * PAGE);
        }
        assert_in_range(host_stats(h).live_area, PAGE, 4 * PAGE);
    }
}

HOST_TEST(a_sprite_goes_once_it_is_older_than_the_greatest_age)
{
    static const uint32_t ages[] = {1, 5, 40};
    for (size_t i = 0; i < COUNT_OF(ages); i++) {
        HOST_START(h, .page_width = 128, .max_age = ages[i]);
        ag_sprite drawn = host_add(h, 8, 8, CACHED), kept = host_add(h, 8, 8, 0);
        for (int again = 0; again < 3; again++) {
            ag_sprite unused = host_add(h, 8, 8, CACHED), blank = host_add(h, 0, 0, CACHED);
            uint32_t frames = 0;
            for (; frames < 100 && ag_atlas_sprite_status(h->atlas, unused) != AG_STALE_HANDLE;
                 frames++) {
                touch_all(h, &drawn, 1);
                host_frames(h, 1);
            }
            /* The frame that added it, and the one in which it went. */
            assert_in_range(frames - 2, ages[i], ages[i] + ages[i] / 8);
            REQUIRE(!host_shows(h, blank) && host_shows(h, kept));
        }
    }
}

static void trim_keeps_only_what_is_in_use(host *h)
{
    ag_sprite glyphs[4000], drawn[40];
    HOST_START(h, .page_width = 128);
    add_glyphs(h, glyphs, COUNT_OF(glyphs), CACHED);
    ag_sprite kept = host_add(h, 8, 8, 0);
    for (size_t i = 0; i < COUNT_OF(drawn); i++)
        drawn[i] = glyphs[100 * i];
    for (int round = 0; round < 3; round++) {
        touch_all(h, drawn, COUNT_OF(drawn));
        host_frames(h, 1);
    }
    host_release_frames(h);
    ag_atlas_stats before = host_stats(h);
    ag_serial serial;
    REQUIRE_OK(ag_atlas_trim(h->atlas, &serial));
    REQUIRE_OK(host_wait(h, serial));

    ag_atlas_stats after = host_stats(h);
    REQUIRE(before.pages > 15 && host_shows(h, kept));
    REQUIRE_EQUAL(after.sprites, COUNT_OF(drawn) + 1);
    REQUIRE_EQUAL(after.pages, 1);
    assert_in_range(after.memory_bytes, 0, before.memory_bytes * 2 / 3);
    host_check_regions(h, NULL);
}

HOST_TEST(a_trim_needs_no_ticks_and_no_threads, .cpu = true)
{
    trim_keeps_only_what_is_in_use(h);
}

HOST_TEST(a_trim_needs_no_ticks_with_threads, .cpu = true, .threads = true)
{
    trim_keeps_only_what_is_in_use(h);
}

static void note_message(void *user, ag_log_level level, const char *message)
{
    (void)level;
    snprintf(user, 200, "%s", message);
}

HOST_TEST(bad_limits_are_refused_by_name)
{
    char message[200] = "";
    ag_logger logger = {.user = message, .write = note_message};
    ag_atlas_desc desc = {.page_width = 128, .max_pages = 2, .logger = &logger};
    desc.area_budget = 2 * PAGE + 1;
    host_prepare(h, desc);
    REQUIRE_STATUS(host_try_start(h), AG_BAD_ARGUMENT);
    REQUIRE(strstr(message, "`area_budget`"));
    h->desc.area_budget--;
    h->desc.max_age = AG_MAX_AGE + 1;
    REQUIRE_STATUS(host_try_start(h), AG_LIMIT);
    REQUIRE(strstr(message, "`max_age`"));
    h->desc.max_age--;
    REQUIRE_OK(host_try_start(h));
    host_stop(h);
}

HOST_TEST(an_emptied_atlas_keeps_under_a_tenth_of_its_memory, .gpu.no_texels = true)
{
    enum { COUNT = 20000, A_FRAME = 500 };
    static ag_sprite glyphs[COUNT];
    for (int way = 0; way < 3; way++) {
        bool keyed = way > 0, expires = way > 1;
        HOST_START(h, .page_width = 512, .max_age = expires ? COUNT / A_FRAME : 0);
        for (size_t i = 0; i < COUNT; i++) {
            char key[32];
            snprintf(key, sizeof key, "glyph number %zu", i);
            glyphs[i] = host_add_keyed(h, keyed ? key : NULL, 6, 4 + i % 7, CACHED);
            host_frames(h, i % A_FRAME == 0);
        }
        for (size_t i = 0; !expires && i < COUNT; i++) {
            host_remove(h, glyphs[i * 7919 % COUNT]);
            host_frames(h, i % A_FRAME == 0);
        }
        host_frames(h, 600);
        REQUIRE_EQUAL(host_stats(h).sprites, 0);
        assert_in_range(host_stats(h).memory_bytes, 0, h->allocator.peak_bytes / 10);
    }
}
