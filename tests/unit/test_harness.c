/* The host's own checks can fail, and its modes do what they say. */
#include "support/feature_table.h"
#include "support/testing.h"

static jmp_buf escape;
static char complaint[256];

static void catch_requirement(const char *message, const char *file, int line)
{
    (void)file, (void)line;
    snprintf(complaint, sizeof complaint, "%s", message);
    longjmp(escape, 1);
}

static void assert_breaks(void (*check)(host *h), host *h, const char *words)
{
    static void (*usual)(const char *, const char *, int);
    usual = on_broken_requirement;
    on_broken_requirement = catch_requirement;
    complaint[0] = '\0';
    if (!setjmp(escape))
        check(h);
    on_broken_requirement = usual;
    REQUIRE_THAT(strstr(complaint, words), "the complaint is \"%s\"", complaint);
}

static void draw_a_frame(host *h)
{
    host_frame(h);
}

HOST_TEST(a_frame_finds_an_upload_that_never_ran, .gpu.on_drain = MOCK_CLAIM)
{
    host_start_tiny(h, 0);
    host_add(h, 8, 8, 0);
    assert_breaks(draw_a_frame, h, "is 64, not 0");
    h->options.own_pixels = true;
}

static void validate(host *h)
{
    host_validate(h);
}

HOST_TEST(validating_finds_a_write_under_a_frame_that_let_go_too_soon, .gpu.quiet = true)
{
    host_start_tiny(h, 0);
    ag_sprite whole_page = host_show(h, 64, 64);
    const ag_snapshot *snapshot = ag_snapshot_acquire(h->mapping);
    mock_frame_begin(h->mock, snapshot);
    ag_snapshot_release(snapshot);
    host_remove(h, whole_page);
    host_end_frames(h);
    host_show(h, 64, 64);
    assert_breaks(validate, h, "frame in flight draws");
    assert_breaks(host_stop, h, "frame in flight draws");
}

HOST_TEST(stopping_finds_an_image_that_was_never_released)
{
    host_start_tiny(h, 0);
    ag_sprite_desc lent = host_lend_image(h, 8, 8, 1, 0);
    assert_breaks(host_stop, h, "not released");
    lent.release(lent.release_user);
}

static follower cache;

static void follow(host *h)
{
    follower_catch_up(&cache, host_drawn(h));
}

HOST_TEST(a_follower_finds_a_change_that_it_was_not_told_of)
{
    host_start_tiny(h, 0);
    host_add(h, 8, 8, 0);
    host_frames(h, 1);
    cache.epoch = ag_snapshot_epoch(host_drawn(h));
    assert_breaks(follow, h, "miss a sprite");
    follower_release(&cache);
}

HOST_TEST(batches_finish_as_many_frames_late_as_asked, .gpu.frames_late = 3)
{
    for (int no_texels = 0; no_texels < 2; no_texels++) {
        h->options.gpu.no_texels = no_texels;
        host_start_tiny(h, 0);
        ag_sprite sprite = host_add(h, 8, 8, 0);
        for (uint32_t frame = 0; frame <= 3; frame++) {
            host_frames(h, 1);
            assert_true(host_shows(h, sprite));
            assert_int_equal(mock_unfinished(h->mock, NULL, 0) > 0, frame < 3);
        }
        assert_int_equal(mock_get_stats(h->mock).pages, !no_texels);
    }
}

TEST(a_drawn_set_has_the_feature_that_is_certain_and_not_always_the_others)
{
    rng random = {1};
    size_t absent = 0;
    for (size_t certain = 0; certain < feature_count; certain++) {
        feature_set set = features_draw(&random, certain);
        assert_int_equal(set.shares[certain], features_all().shares[certain]);
        assert_int_equal(feature_index(features[certain].name), certain);
        absent += memchr(set.shares, 0, feature_count) != NULL;
    }
    assert_true(absent > 0);
}
