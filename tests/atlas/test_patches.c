#include "canvas.h"
#include "support/testing.h"

static void finish_changes(host *h)
{
    host_frames_while_pending(h, 40);
    assert_ok(host_outcome(h, h->serial));
}

static void patch_at_random(host *h, uint32_t flags, bool given)
{
    ag_block block = ag_format_block(h->desc.format);
    uint32_t unit = flags & AG_SPRITE_WRAP_GUTTER ? block.width << (h->desc.levels - 1) : 1;
    /* The page is so low that it has to be turned, if it may be. */
    uint32_t height = flags & AG_SPRITE_MAY_ROTATE ? 100 : rng_between(&h->random, 16, 40);
    canvas c = canvas_add(h, rng_between(&h->random, 16, 40) / unit * unit, height / unit * unit,
                          flags, given);
    for (int round = 0; round < 6; round++) {
        for (uint32_t left = rng_between(&h->random, 1, 5); left; left--)
            assert_ok(canvas_patch(&c, canvas_random_rect(&c)));
        finish_changes(h);
        assert_true(canvas_is_shown(&c, NULL));
    }
    host_remove(h, c.sprite);
    canvas_free(&c);
}

HOST_TEST(patches_leave_what_an_update_would_with_every_gutter_turn_and_copy_mode,
          .own_pixels = true)
{
    static const uint32_t gutters[] = {0, AG_SPRITE_CLEAR_GUTTER, AG_SPRITE_WRAP_GUTTER,
                                       AG_SPRITE_NO_GUTTER};
    static const struct {
        ag_format format;
        uint32_t levels, gutter;
    } kinds[] = {{AG_FORMAT_RGBA8, 1, 1},
                 {AG_FORMAT_RGBA8, 3, 2},
                 {AG_FORMAT_R8, 2, 3},
                 {AG_FORMAT_BC3, 2, 1}};
    for (uint32_t device = 0; device < 7; device++) {
        h->options.cpu = device == 6;
        h->options.gpu = (mock_desc){.copy_mode = (ag_copy_mode)(device % 3),
                                     .in_order = device / 3 == 1,
                                     .frames_late = 2,
                                     .batch_bytes = device % 2 ? 700 : 0};
        for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
            HOST_START(h, .format = kinds[kind].format, .levels = kinds[kind].levels,
                       .gutter = kinds[kind].gutter, .page_width = 160, .page_height = 80);
            bool blocks = kinds[kind].format == AG_FORMAT_BC3;
            for (uint32_t i = 0; i < (blocks ? 4 : 16); i++)
                patch_at_random(h, gutters[i % 4] | (i & 4 ? AG_SPRITE_MAY_ROTATE : 0), i < 8);
        }
    }
}

HOST_TEST(a_patch_follows_the_gutter_of_the_last_update, .own_pixels = true)
{
    HOST_START(h, .page_width = 64);
    canvas c = canvas_add(h, 8, 8, AG_SPRITE_WRAP_GUTTER, false);
    c.image->flags = AG_SPRITE_CLEAR_GUTTER;
    assert_ok(ag_atlas_update(h->atlas, c.sprite, c.image, NULL));
    assert_ok(canvas_patch(&c, (ag_rect){0, 0, 3, 8}));
    host_frames(h, 1);
    assert_true(canvas_is_shown(&c, NULL));
    canvas_free(&c);
}

HOST_TEST(a_frame_in_flight_keeps_the_pixels_from_before_a_patch, .own_pixels = true)
{
    HOST_START(h, .page_width = 64);
    canvas c = canvas_add(h, 20, 20, 0, false), before = c;
    before.image = image_create(AG_FORMAT_RGBA8, 1, 20, 20, c.image->user_data);
    host_frames(h, 1);
    const ag_snapshot *old = host_drawn(h);
    assert_ok(canvas_patch(&c, (ag_rect){3, 4, 5, 6}));
    host_frames(h, 1);
    assert_true(canvas_is_shown(&before, old) && !canvas_is_shown(&c, old));
    assert_true(canvas_is_shown(&c, NULL) && !canvas_is_shown(&before, NULL));
    canvas_free(&c);
    canvas_free(&before);
}

static void count_uploaded(void *texels, const ag_op *op)
{
    *(uint64_t *)texels += op->kind == AG_OP_UPLOAD ? op->region.width * op->region.height : 0;
}

HOST_TEST(the_bytes_uploaded_follow_the_patch, .own_pixels = true)
{
    uint64_t texels = 0;
    h->options.gpu = (mock_desc){.on_op = count_uploaded, .user = &texels};
    HOST_START(h, .format = AG_FORMAT_R8, .page_width = 1026);
    canvas c = canvas_add(h, 1024, 1024, 0, false);
    host_frames(h, 1);
    assert_int_equal(texels, 1026 * 1026);
    texels = 0;
    assert_ok(canvas_patch(&c, (ag_rect){500, 300, 16, 16}));
    host_frames(h, 1);
    assert_int_equal(texels, 16 * 16);
    assert_true(canvas_is_shown(&c, NULL));
    canvas_free(&c);
}

/* Returns the most frames that a patch took to show, after its own. */
static uint32_t patch_in_every_frame(host *h, uint32_t flags)
{
    enum { FRAMES = 60 };
    HOST_START(h, .flags = flags, .page_width = 512, .min_side = 64);
    canvas c = canvas_add(h, 40, 40, 0, false);
    host_frames_while_pending(h, 20);
    ag_serial serials[FRAMES];
    uint32_t worst = 0;
    for (uint32_t frame = 0, shown = 0; frame < FRAMES; frame++) {
        assert_ok(canvas_patch(&c, canvas_random_rect(&c)));
        serials[frame] = h->serial;
        host_add(h, 30, 30, 0);
        host_frame(h);
        while (shown <= frame && host_outcome(h, serials[shown]) == AG_OK)
            shown++;
        worst = frame + 1 - shown > worst ? frame + 1 - shown : worst;
        assert_true(shown <= frame || canvas_is_shown(&c, host_drawn(h)));
    }
    finish_changes(h);
    host_frames_while_pending(h, 20);
    assert_true(canvas_is_shown(&c, NULL));
    canvas_free(&c);
    return worst;
}

HOST_TEST(a_sprite_that_is_patched_in_every_frame_keeps_up, .own_pixels = true,
          .frames_in_flight = 3)
{
    for (ag_copy_mode mode = 0; mode <= AG_COPY_BETWEEN_PAGES; mode++) {
        h->options.gpu = (mock_desc){.copy_mode = mode, .frames_late = 3, .in_order = true};
        assert_int_equal(patch_in_every_frame(h, 0), 0);
        h->options.gpu.in_order = false;
        assert_in_range(patch_in_every_frame(h, 0), 3, 6);
    }
}

HOST_TEST(patches_go_on_while_a_page_grows, .own_pixels = true, .frames_in_flight = 3)
{
    for (uint32_t i = 0; i < 4; i++) {
        h->options.gpu =
            (mock_desc){.copy_mode = (ag_copy_mode)(i % 2), .frames_late = 3, .in_order = i / 2};
        assert_in_range(patch_in_every_frame(h, AG_ATLAS_ONE_GROWING_PAGE), 0, 20);
        assert_true(mock_get_stats(h->mock).pages_created > 2);
    }
}

HOST_TEST(patches_of_a_sprite_that_is_moving_are_applied_in_order, .own_pixels = true)
{
    HOST_START(h, .page_width = 64, .flags = AG_ATLAS_NO_COMPACTION | AG_ATLAS_POISON);
    canvas all[18];
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = canvas_add(h, 18, 18, 0, false);
    host_frames(h, 1);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (i % 6)
            host_remove(h, all[i].sprite);
    host_end_frames(h);
    assert_ok(ag_atlas_compact(h->atlas, NULL));
    for (int tries = 0; tries < 100 && !mock_get_stats(h->mock).copies; tries++) {
        assert_ok(ag_atlas_reclaim(h->atlas));
        assert_ok(ag_atlas_step(h->atlas));
        mock_settle_all(h->mock, MOCK_FINISH);
        mock_take(h->mock, MOCK_HOLD);
    }
    assert_true(mock_get_stats(h->mock).copies && !host_stats(h).sprites_moved);
    for (size_t i = 0; i < 3 * COUNT_OF(all); i += 6)
        assert_ok(canvas_patch(&all[i % COUNT_OF(all)], (ag_rect){(uint32_t)i / 6, 2, 9, 9}));
    assert_ok(host_flush(h));
    mock_settle_all(h->mock, MOCK_FINISH);
    host_compact(h);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        assert_true(i % 6 || canvas_is_shown(&all[i], NULL));
        canvas_free(&all[i]);
    }
}

HOST_TEST(a_removed_sprite_keeps_its_region_while_a_patch_reads_it, .own_pixels = true,
          .gpu = {.in_order = true, .on_drain = MOCK_ORDER})
{
    HOST_START(h, .page_width = 64, .flags = AG_ATLAS_POISON);
    canvas c = canvas_add(h, 20, 20, 0, false);
    assert_ok(host_flush(h));
    mock_settle_all(h->mock, MOCK_FINISH);
    assert_ok(canvas_patch(&c, (ag_rect){1, 1, 1, 1}));
    assert_ok(host_flush(h));
    host_remove(h, c.sprite);
    host_frames(h, 4);
    assert_int_equal(host_stats(h).free_area, 64 * 64 - 2 * 22 * 22);
    canvas_free(&c);
}

HOST_TEST(a_bad_patch_is_refused_by_name_and_changes_nothing, .own_pixels = true)
{
    static const struct {
        ag_sprite_desc desc;
        ag_status call, outcome;
        const char *named;
    } cases[] = {
        {{.width = 0}, AG_BAD_RECT, 0, "empty"},
        {{.width = 4, .patch_x = UINT32_MAX - 1}, AG_BAD_RECT, 0, "outside any"},
        {{.width = 4, .texture = 1}, AG_BAD_ARGUMENT, 0, "`texture`"},
        {{.width = 4, .flags = AG_SPRITE_MAY_BE_LATE}, AG_BAD_ARGUMENT, 0, "MAY_BE_LATE"},
        {{.width = 4, .patch_x = 14}, AG_OK, AG_BAD_RECT, "outside its sprite"},
        {{.width = 4, .patch_y = 1}, AG_OK, AG_BAD_RECT, "inside a block"},
        {{.width = 3}, AG_OK, AG_BAD_RECT, "inside a block"},
    };
    static const uint32_t pixels[16];
    log_record log = {0};
    ag_logger logger = log_record_hook(&log);
    HOST_START(h, .page_width = 64, .levels = 2, .logger = &logger);
    canvas c = canvas_add(h, 16, 16, 0, false);
    host_frames(h, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ag_sprite_desc desc = cases[i].desc;
        desc.struct_size = sizeof desc;
        desc.flags |= AG_SPRITE_PATCH;
        desc.height = 4;
        desc.pixels = pixels;
        assert_status(ag_atlas_update(h->atlas, c.sprite, &desc, NULL), cases[i].call);
        assert_status(host_frame(h), cases[i].outcome);
        assert_non_null(strstr(log.last, cases[i].named));
    }
    assert_status(host_try_add(h, 4, 4, AG_SPRITE_PATCH).status, AG_BAD_ARGUMENT);
    assert_non_null(strstr(log.last, "on an add"));
    assert_true(canvas_is_shown(&c, NULL) && host_stats(h).commits == 1);
    canvas_free(&c);
    host_stop(h);
}

HOST_TEST(a_patch_is_refused_where_it_would_have_no_other_page, .own_pixels = true,
          .gpu.copy_mode = AG_COPY_BETWEEN_PAGES)
{
    HOST_START(h, .page_width = 64, .max_pages = 1);
    canvas c = canvas_add(h, 8, 8, 0, false);
    assert_status(canvas_patch(&c, (ag_rect){0, 0, 1, 1}), AG_UNSUPPORTED);
    canvas_free(&c);
}

HOST_TEST(a_sprite_that_was_lost_cannot_be_patched, .own_pixels = true)
{
    HOST_START(h, .page_width = 64);
    canvas c = canvas_add(h, 8, 8, 0, false);
    assert_ok(host_flush(h));
    mock_lose_device(h->mock);
    assert_ok(ag_atlas_recover(h->atlas, mock_seam(h->mock)));
    assert_ok(canvas_patch(&c, (ag_rect){0, 0, 1, 1}));
    assert_status(host_flush(h), AG_DEVICE_LOST);
    assert_ok(ag_atlas_update(h->atlas, c.sprite, c.image, NULL));
    assert_ok(canvas_patch(&c, (ag_rect){2, 2, 2, 2}));
    host_frames(h, 1);
    assert_true(canvas_is_shown(&c, NULL));
    canvas_free(&c);
}
