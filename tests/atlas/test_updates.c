/* New pixels for a sprite, and video. */
#include "support/testing.h"

HOST_TEST(an_update_keeps_the_handle_and_key_with_any_new_size)
{
    HOST_START(h, .page_width = 128);
    ag_sprite sprite = host_add_keyed(h, "a", 8, 8, 0), found;
    const uint32_t sizes[][2] = {{8, 8}, {100, 3}, {0, 0}, {1, 126}, {5, 5}};
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++) {
        host_frames(h, 1);
        const ag_snapshot *before = host_drawn(h);
        host_update(h, sprite, sizes[i][0], sizes[i][1], image_name(0, i));
        host_frames(h, 1);
        ag_location now = host_locate(h, sprite);
        assert_int_equal(now.user_data, image_name(0, i));
        assert_int_equal(now.rect.width, sizes[i][0]);
        assert_int_equal(now.rect.height, sizes[i][1]);
        host_check_texels(h, before);
        assert_ok(ag_atlas_find(h->atlas, "a", 1, &found));
        assert_int_equal(found.bits, sprite.bits);
    }
    assert_int_equal(host_stats(h).live_area, 7 * 7);
}

HOST_TEST(an_update_that_fails_leaves_the_old_pixels)
{
    host_start_tiny(h, 0);
    ag_sprite sprite = host_add(h, 16, 16, 0);
    host_frames(h, 1);
    uint64_t name = host_locate(h, sprite).user_data;

    host_update(h, sprite, 64, 64, 1);
    assert_status(host_frame(h), AG_FULL);
    host_update(h, sprite, 8, 8, 2);
    mock_set_on_drain(h->mock, MOCK_FAIL);
    assert_status(host_frame(h), AG_COPY_FAILED);
    assert_ok(ag_atlas_sprite_status(h->atlas, sprite));
    assert_int_equal(host_locate(h, sprite).user_data, name);
}

HOST_TEST(only_the_newest_update_waits_behind_an_upload_in_flight)
{
    host_start_tiny(h, 0);
    ag_sprite sprite = host_add(h, 8, 8, 0);
    host_frames(h, 1);
    mock_set_on_drain(h->mock, MOCK_HOLD);
    ag_serial serials[4];
    for (uint32_t i = 0; i < 4; i++) {
        host_update(h, sprite, 8, 8, i);
        serials[i] = h->serial;
        assert_int_not_equal(host_flush(h), AG_OK);
    }
    mock_settle_all(h->mock, MOCK_FINISH);
    host_pump(h);
    for (uint32_t i = 0; i < 4; i++)
        assert_status(host_outcome(h, serials[i]), i == 0 || i == 3 ? AG_OK : AG_SUPERSEDED);
    assert_int_equal(host_locate(h, sprite).user_data, 3);
    assert_int_equal(mock_get_stats(h->mock).uploads, 3);
}

HOST_TEST(video_faster_than_the_copies_shows_ever_newer_frames, .gpu.on_drain = MOCK_HOLD)
{
    HOST_START(h, .page_width = 128, .max_pages = 1);
    enum { LATENCY = 3, UPDATES_A_FRAME = 4 };
    ag_sprite video = host_add(h, 32, 24, 0);
    uint32_t version = 0, shown = 0;
    for (uint32_t now = 1; now <= 40 * LATENCY; now++) {
        for (int i = 0; i < UPDATES_A_FRAME; i++)
            host_update(h, video, 32, 24, image_name(0, ++version));
        if (now % LATENCY == 0)
            mock_settle_all(h->mock, MOCK_FINISH);
        host_frame(h);
        uint32_t newest = image_version(host_locate(h, video).user_data);
        assert_true(newest >= shown);
        assert_true(now <= 3 * LATENCY || version - newest <= 2 * LATENCY * UPDATES_A_FRAME);
        assert_true(host_stats(h).queued_changes <= 2);
        shown = newest;
    }
}

HOST_TEST(a_remove_wins_over_the_updates_before_it)
{
    host_start_tiny(h, 0);
    ag_sprite sprite = host_add(h, 8, 8, 0);
    host_frames(h, 1);
    host_update(h, sprite, 8, 8, 1);
    assert_ok(ag_atlas_step(h->atlas));
    assert_int_equal(mock_take(h->mock, MOCK_HOLD), 1);
    host_update(h, sprite, 8, 8, 2);
    host_remove(h, sprite);
    ag_sprite_desc empty = {.struct_size = sizeof empty};
    assert_status(ag_atlas_update(h->atlas, sprite, &empty, NULL), AG_STALE_HANDLE);
    mock_settle_all(h->mock, MOCK_FINISH);
    host_end_frames(h);
    assert_ok(host_outcome(h, h->serial));
    assert_int_equal(host_locate(h, sprite).flags, AG_LOCATION_GONE);
    ag_atlas_stats stats = host_stats(h);
    assert_int_equal(stats.free_area, stats.total_area);
}

HOST_TEST(borrowed_pixels_are_released_once_and_only_after_their_upload, .gpu.on_drain = MOCK_ORDER)
{
    host_start_tiny(h, 0);
    ag_sprite sprite = {0};
    /* A second release, a late read or a missing release is an error of memory or a wrong pixel. */
    for (uint32_t round = 0; round < 30; round++) {
        ag_sprite_desc *desc = host_image(h, 8, 8, AG_SPRITE_BORROW_PIXELS);
        desc->key = "video";
        desc->key_size = round % 5 ? 0 : 5;
        desc->release = image_free;
        desc->release_user = desc;
        assert_ok(round % 5 ? ag_atlas_update(h->atlas, sprite, desc, NULL)
                            : ag_atlas_add(h->atlas, desc, &sprite, NULL));
        if (round % 3 == 0)
            host_frame(h);
        if (round % 4 == 0)
            mock_settle_all(h->mock, MOCK_FINISH);
    }
    assert_true(host_stats(h).sprites_updated > 5);
}
