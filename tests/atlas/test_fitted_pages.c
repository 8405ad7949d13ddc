#include "canvas.h"
#include "support/testing.h"

static void start(host *h, uint32_t max_pages)
{
    HOST_START(h, .flags = AG_ATLAS_FITTED_PAGES | AG_ATLAS_NO_GUTTER, .page_width = 64,
               .min_side = 16, .max_pages = max_pages, .own_page_width = 256,
               .own_page_height = 128);
}

static void settle(host *h)
{
    host_frames_while_pending(h, 40);
    for (int frame = 0; frame < 8; frame++)
        host_frame(h);
}

static size_t shown_pages(host *h, ag_page *pages, size_t capacity)
{
    return ag_snapshot_pages(host_drawn(h), pages, capacity);
}

HOST_TEST(further_pages_open_only_once_the_first_has_its_full_size)
{
    for (uint32_t device = 0; device < 4; device++) {
        h->options.cpu = device == 3;
        h->options.gpu = (mock_desc){.copy_mode = (ag_copy_mode)(device % 3), .frames_late = 2};
        start(h, 4);
        ag_sprite sprites[180];
        for (size_t i = 0; i < COUNT_OF(sprites); i++) {
            sprites[i] = host_add(h, 8, 8, 0);
            host_frame(h);
            ag_page pages[4];
            size_t count = shown_pages(h, pages, COUNT_OF(pages));
            assert_true(i || (count == 1 && pages[0].width == 16 && pages[0].height == 16));
            for (size_t page = 0; count > 1 && page < count; page++)
                assert_true(pages[page].width == 64 && pages[page].height == 64);
        }
        settle(h);
        assert_int_equal(host_check_regions(h, NULL), COUNT_OF(sprites));
        assert_int_equal(host_stats(h).total_area, 3 * 64 * 64);
        size_t left = host_thin_out(h, sprites, COUNT_OF(sprites));
        host_compact(h);
        assert_int_equal(host_check_regions(h, NULL), left);
        assert_int_equal(host_stats(h).pages, 1);
    }
}

HOST_TEST(a_sprite_larger_than_a_page_gets_one_of_its_own_and_takes_it_along)
{
    start(h, 4);
    host_show(h, 8, 8);
    ag_sprite wide = host_show(h, 200, 10), turned = host_add(h, 5, 250, AG_SPRITE_MAY_ROTATE);
    for (int i = 0; i < 12; i++)
        host_add(h, 8, 8, 0);
    settle(h);
    assert_true(host_locate(h, turned).flags & AG_LOCATION_ROTATED);
    assert_int_equal(host_stats(h).total_area, 32 * 32 + 200 * 10 + 250 * 5);
    assert_int_equal(host_check_regions(h, NULL), 15);
    host_remove(h, wide);
    host_compact(h);
    assert_int_equal(host_stats(h).total_area, 32 * 32 + 250 * 5);
    assert_int_equal(host_check_regions(h, NULL), 14);
    assert_status(host_try_add(h, 257, 1, 0).status, AG_TOO_LARGE);
    assert_status(host_try_add(h, 1, 129, 0).status, AG_TOO_LARGE);
}

HOST_TEST(a_page_of_its_own_counts_as_the_pages_that_it_would_fill)
{
    start(h, 4);
    ag_sprite large = host_show(h, 129, 64);
    host_show(h, 64, 64);
    host_add(h, 65, 1, AG_SPRITE_WAIT_FOR_ROOM);
    assert_status(host_flush(h), AG_FULL);
    host_add(h, 1, 1, 0);
    assert_status(host_flush(h), AG_FRAGMENTED);
    host_remove(h, large);
    host_frames(h, 4);
    host_show(h, 65, 1);
}

HOST_TEST(a_sprite_on_a_page_of_its_own_can_be_patched, .own_pixels = true)
{
    start(h, 4);
    canvas c = canvas_add(h, 200, 10, 0, false);
    for (int frame = 0; frame < 10; frame++) {
        assert_ok(canvas_patch(&c, canvas_random_rect(&c)));
        host_frames(h, 1);
        assert_true(canvas_is_shown(&c, NULL));
    }
    canvas_free(&c);
}

/* Area alone is no reason to evict here, since a page of its own counts for more than it has. */
HOST_TEST(eviction_makes_holes_beside_pages_of_their_own)
{
    start(h, 4);
    host_show(h, 70, 2);
    host_show(h, 2, 70);
    for (int i = 0; i < 400; i++) {
        ag_sprite sprite = host_add(h, i % 50 == 49 ? 40 : 8, i % 50 == 49 ? 40 : 8,
                                    AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM);
        host_frames_while_pending(h, 100);
        assert_true(host_shows(h, sprite));
    }
    assert_true(host_stats(h).sprites_evicted > 0);
}

HOST_TEST(settings_that_contradict_fitted_pages_are_refused_by_name)
{
    static const struct {
        ag_atlas_desc desc;
        ag_status status;
        const char *named;
    } cases[] = {
        {{.flags = AG_ATLAS_FITTED_PAGES | AG_ATLAS_ONE_GROWING_PAGE},
         AG_BAD_ARGUMENT,
         "along with"},
        {{.own_page_width = 4096}, AG_BAD_ARGUMENT, "without AG_ATLAS_FITTED_PAGES"},
        {{.flags = AG_ATLAS_FITTED_PAGES, .own_page_height = 64}, AG_BAD_ARGUMENT, "less than"},
        {{.flags = AG_ATLAS_FITTED_PAGES, .own_page_width = 40000}, AG_LIMIT, "AG_MAX_PAGE_SIDE"},
        {{.flags = AG_ATLAS_FITTED_PAGES, .max_pages = AG_MAX_PAGES}, AG_LIMIT, "`max_pages`"},
    };
    log_record log = {0};
    ag_logger logger = log_record_hook(&log);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ag_atlas_desc desc = cases[i].desc;
        desc.logger = &logger;
        host_prepare(h, desc);
        assert_status(host_try_start(h), cases[i].status);
        assert_non_null(strstr(log.last, cases[i].named));
    }
}
