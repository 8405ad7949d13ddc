/* One texture that grows and shrinks. */
#include "support/testing.h"

enum { MIN_SIDE = 32, MAX_SIDE = 256 };

static void start(host *h, ag_copy_mode mode)
{
    h->options.gpu.copy_mode = mode;
    HOST_START(h, .flags = AG_ATLAS_ONE_GROWING_PAGE, .format = AG_FORMAT_RG8, .levels = 2,
               .page_width = MAX_SIDE, .min_side = MIN_SIDE);
}

static ag_page only_page(const host *h)
{
    ag_page page;
    assert_int_equal(ag_snapshot_pages(host_drawn(h), &page, 1), 1);
    return page;
}

HOST_TEST(the_page_grows_to_fit_and_shrinks_again_in_every_copy_mode)
{
    for (ag_copy_mode mode = 0; mode <= AG_COPY_BETWEEN_PAGES; mode++) {
        start(h, mode);
        enum { COUNT = 150 };
        ag_sprite sprites[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            sprites[i] = host_add(h, 10, 10, i == 0 ? AG_SPRITE_PINNED : 0);
            if (i % 5 != 0)
                continue;
            for (int round = 0; round < 10 && host_frame(h) == AG_PENDING; round++)
                only_page(h);
            assert_true(host_shows(h, sprites[i]));
            ag_page page = only_page(h);
            assert_true(i > 0 || (page.width == MIN_SIDE && page.height == MIN_SIDE));
            assert_true(page.width * page.height <= 6 * 14 * 14 * (i + 1));
        }
        for (size_t i = 3; i < COUNT; i++)
            host_remove(h, sprites[i]);
        for (int round = 0; round < 300; round++) {
            host_frame(h);
            only_page(h);
        }
        assert_true(only_page(h).width * only_page(h).height <= 4 * MIN_SIDE * MIN_SIDE);
        assert_int_equal(mock_get_stats(h->mock).pages, 1);
        assert_int_equal(host_stats(h).sprites, 3);
    }
}

HOST_TEST(the_page_shrinks_while_a_video_keeps_uploads_in_flight, .gpu.frames_late = 2)
{
    start(h, AG_COPY_WITHIN_PAGE);
    ag_sprite video = host_add(h, 8, 8, 0), large = host_add(h, 200, 200, 0);
    for (uint32_t round = 0; round < 100; round++) {
        host_update(h, video, 8, 8, round);
        host_frame(h);
        if (round == 10) {
            assert_int_equal(only_page(h).width, MAX_SIDE);
            host_remove(h, large);
        }
    }
    assert_true(only_page(h).width <= 2 * MIN_SIDE);
}

HOST_TEST(a_page_that_cannot_shrink_never_holds_uploads_up, .gpu.frames_late = 2)
{
    start(h, AG_COPY_WITHIN_PAGE);
    /* Little area, but no smaller page is both that wide and that tall. */
    host_add(h, MAX_SIDE - 24, 2, 0);
    host_add(h, 2, MAX_SIDE - 24, 0);
    ag_sprite video = host_add(h, 8, 8, 0), changing = {0};
    uint32_t late_frames = 0;
    for (uint32_t round = 0; round < 600; round++) {
        if (changing.bits)
            host_remove(h, changing);
        changing = host_add(h, 2 + round % 7 * 2, 2, 0);
        host_update(h, video, 8, 8, round);
        late_frames += host_frame(h) != AG_OK;
    }
    assert_int_equal(only_page(h).height, MAX_SIDE);
    assert_int_equal(late_frames, 0);
}

HOST_TEST(a_frame_in_flight_keeps_the_page_that_was_outgrown)
{
    start(h, AG_COPY_WITHIN_PAGE);
    ag_sprite small = host_add(h, 10, 10, 0);
    host_frames(h, 1);
    const ag_snapshot *slow_frame = ag_snapshot_acquire(h->mapping);
    ag_location before = host_locate(h, small);
    ag_sprite large = host_add(h, 100, 100, 0);
    host_frame(h);
    host_frames(h, 5);
    assert_true(host_shows(h, large));
    ag_location after = host_locate(h, small);
    assert_int_not_equal(after.page_id, before.page_id);
    assert_true(after.u1 - after.u0 == 10.0f / (float)only_page(h).width);
    host_check_texels(h, slow_frame);
    assert_int_equal(mock_get_stats(h->mock).pages, 2);
    ag_snapshot_release(slow_frame);
    host_frames(h, 2);
    assert_int_equal(mock_get_stats(h->mock).pages, 1);
}

HOST_TEST(changes_during_growth_take_effect_on_the_new_page, .gpu.on_drain = MOCK_HOLD)
{
    start(h, AG_COPY_WITHIN_PAGE);
    enum { COUNT = 60 };
    ag_sprite sprites[COUNT];
    for (uint32_t i = 0; i < COUNT + 30; i++) {
        if (i < COUNT)
            sprites[i] = host_add(h, 16, 16, 0);
        if (i < COUNT && i % 3 == 2) {
            host_update(h, sprites[i - 2], 12, 12, image_name(0, i - 2));
            host_remove(h, sprites[i - 1]);
        }
        host_frame(h);
        assert_true(ag_snapshot_pages(host_drawn(h), NULL, 0) <= 1);
        if (i % 2)
            mock_settle_all(h->mock, MOCK_FINISH);
    }
    for (uint32_t i = 0; i < COUNT; i += 3) {
        assert_int_equal(host_locate(h, sprites[i]).user_data, image_name(0, i));
        assert_true(host_shows(h, sprites[i]) && !host_shows(h, sprites[i + 1]) &&
                    host_shows(h, sprites[i + 2]));
    }
    assert_true(mock_get_stats(h->mock).pages_created >= 4);
}

HOST_TEST(growth_that_fails_keeps_the_old_page_and_can_be_tried_again)
{
    start(h, AG_COPY_WITHIN_PAGE);
    ag_sprite small = host_add(h, 10, 10, 0);
    host_frames(h, 1);
    mock_fail_page_creations(h->mock, UINT32_MAX);
    host_add(h, 100, 100, 0);
    for (int round = 0; round < 20; round++)
        host_frame(h);
    assert_int_not_equal(host_outcome(h, h->serial), AG_PENDING);
    assert_int_equal(only_page(h).width, MIN_SIDE);

    mock_fail_page_creations(h->mock, 0);
    ag_sprite large = host_add(h, 100, 100, 0);
    for (int round = 0; round < 5; round++)
        host_frame(h);
    assert_true(host_shows(h, small) && host_shows(h, large));
}

HOST_TEST(at_its_largest_the_page_is_full_like_any_other)
{
    start(h, AG_COPY_WITHIN_PAGE);
    host_add(h, MAX_SIDE - 4, MAX_SIDE - 4, 0);
    host_frames(h, 1);
    host_add(h, 2, 2, 0);
    assert_status(host_frame(h), AG_FULL);
    assert_int_equal(only_page(h).width, MAX_SIDE);
}
