/* Uploads that are cut into batches, and those that may be late. */
#include "support/testing.h"

static void count_uploaded(void *texels, const ag_op *op)
{
    *(uint64_t *)texels += op->kind == AG_OP_UPLOAD ? op->region.width * op->region.height : 0;
}

/* The mock holds every batch to its limit. */
HOST_TEST(bands_add_up_to_the_sprite_with_every_gutter_and_turn, .gpu.expects_bands = true)
{
    static const uint32_t flags[] = {0, AG_SPRITE_WRAP_GUTTER, AG_SPRITE_NO_GUTTER};
    static const ag_format formats[] = {AG_FORMAT_RGBA8, AG_FORMAT_R8, AG_FORMAT_ASTC_5X5};
    for (uint32_t kind = 0; kind < 18; kind++) {
        h->options.gpu.batch_bytes = kind % 2 ? 1 : 900;
        HOST_START(h, .format = formats[kind / 6], .levels = 1 + kind / 2 % 3, .gutter = 3,
                   .page_width = 200, .page_height = 100);
        ag_sprite sprites[24];
        for (uint32_t i = 0; i < COUNT_OF(sprites); i++) {
            uint32_t height = kind < 12 && i % 2 ? 110 : rng_between(&h->random, 1, 60);
            ag_sprite_desc desc = host_lend_image(h, rng_between(&h->random, 1, 60), height,
                                                  image_name_with_flags(i, flags[i % 3], 0),
                                                  flags[i % 3] | AG_SPRITE_MAY_ROTATE);
            assert_ok(ag_atlas_add(h->atlas, &desc, &sprites[i], NULL));
        }
        host_frames(h, 1);
        assert_true(mock_get_stats(h->mock).uploads > COUNT_OF(sprites));
        assert_int_equal(host_check_regions(h, NULL), COUNT_OF(sprites));
        size_t left = host_thin_out(h, sprites, COUNT_OF(sprites));
        host_compact(h);
        assert_int_equal(host_check_regions(h, NULL), left);
    }
}

HOST_TEST(a_sprite_shows_only_with_its_last_band_and_not_if_one_fails,
          .gpu = {.batch_bytes = 4096, .on_drain = MOCK_HOLD})
{
    for (int fails = 0; fails < 2; fails++) {
        HOST_START(h, .page_width = 64, .flags = AG_ATLAS_NO_GUTTER);
        ag_sprite sprite = host_add(h, 64, 64, 0);
        assert_status(host_flush(h), AG_PENDING);
        mock_batch batches[5];
        assert_int_equal(mock_unfinished(h->mock, batches, 5), 1 + 4);
        for (size_t i = 0; i < 5; i++) {
            assert_false(host_shows(h, sprite));
            mock_settle(h->mock, batches[i].id, fails && i == 2 ? MOCK_FAIL : MOCK_FINISH);
            host_frame(h);
        }
        assert_status(host_outcome(h, h->serial), fails ? AG_COPY_FAILED : AG_OK);
        assert_int_equal(host_shows(h, sprite), !fails);
    }
}

HOST_TEST(late_sprites_keep_to_their_budget_and_hold_up_no_others)
{
    enum { BUDGET = 10 * 100, FRAMES = 100 * 100 / BUDGET };
    uint64_t texels = 0;
    h->options.gpu = (mock_desc){.on_op = count_uploaded, .user = &texels, .frames_late = 3};
    HOST_START(h, .page_width = 256, .flags = AG_ATLAS_NO_GUTTER,
               .late_budget = (uint64_t)4 * BUDGET);
    ag_sprite late = host_add(h, 100, 100, AG_SPRITE_MAY_BE_LATE);
    for (uint32_t frame = 1; frame <= FRAMES; frame++, texels = 0) {
        ag_sprite prompt = host_add(h, 40, 40, 0);
        assert_status(host_frame(h), frame < FRAMES ? AG_PENDING : AG_OK);
        assert_true(host_shows(h, prompt));
        assert_int_equal(host_shows(h, late), frame == FRAMES);
        assert_int_equal(texels, BUDGET + 40 * 40);
    }
    assert_int_equal(host_check_regions(h, NULL), FRAMES + 1);
}

HOST_TEST(a_late_sprite_waits_for_ticks_but_not_in_a_compaction)
{
    HOST_START(h, .page_width = 64, .late_budget = 1);
    ag_sprite late = host_add(h, 30, 30, AG_SPRITE_MAY_BE_LATE);
    for (int i = 0; i < 40; i++)
        assert_status(host_flush(h), AG_PENDING);
    assert_int_equal(mock_get_stats(h->mock).uploads, 1);
    assert_true(host_stats(h).waiting_for & AG_WAITING_FOR_TICK);
    host_compact(h);
    assert_true(host_shows(h, late));
}

HOST_TEST(a_late_sprite_survives_the_growth_of_its_page, .gpu.frames_late = 2)
{
    HOST_START(h, .flags = AG_ATLAS_ONE_GROWING_PAGE, .page_width = 256, .min_side = 32,
               .late_budget = 256);
    for (uint32_t frame = 0; frame < 20; frame++) {
        host_add(h, 20, 20, frame % 2 ? AG_SPRITE_MAY_BE_LATE : 0);
        host_frame(h);
    }
    host_frames_while_pending(h, 200);
    assert_int_equal(host_check_regions(h, NULL), 20);
    assert_true(mock_get_stats(h->mock).pages_created > 1);
}

HOST_TEST(device_loss_ends_a_late_upload_and_returns_its_pixels)
{
    HOST_START(h, .page_width = 64, .late_budget = 1);
    assert_ok(host_lend(h, (host_square){.side = 30, .flags = AG_SPRITE_MAY_BE_LATE}, NULL, NULL));
    assert_status(host_flush(h), AG_PENDING);
    mock_lose_device(h->mock);
    assert_status(host_flush(h), AG_DEVICE_LOST);
    assert_int_equal(h->images_lent, 0);
    assert_ok(ag_atlas_recover(h->atlas, mock_seam(h->mock)));
    assert_int_equal(ag_atlas_list_lost(h->atlas, NULL, 0), 1);
}
