/* Sprites whose pixels are in a texture of the host's. */
#include "support/testing.h"

static ag_status import(host *h, uint32_t width, uint32_t height, uint32_t flags, ag_sprite *sprite)
{
    uint64_t name = image_name_with_flags(++h->identities, flags, 0);
    ag_sprite_desc desc = host_lend_image(h, width, height, name, flags);
    image_use_as_texture(&desc);
    ag_status status = sprite->bits ? ag_atlas_update(h->atlas, *sprite, &desc, &h->serial)
                                    : ag_atlas_add(h->atlas, &desc, sprite, &h->serial);
    if (status != AG_OK)
        desc.release(desc.release_user);
    return status;
}

static void import_and_move(host *h, ag_format format, uint32_t levels, uint32_t gutter)
{
    static const uint32_t gutters[] = {0, AG_SPRITE_WRAP_GUTTER, AG_SPRITE_NO_GUTTER};
    HOST_START(h, .format = format, .levels = levels, .gutter = gutter, .page_width = 240);
    ag_sprite sprites[48] = {0};
    for (size_t i = 0; i < COUNT_OF(sprites); i++)
        assert_ok(import(h, rng_between(&h->random, 1, 60), rng_between(&h->random, 1, 60),
                         gutters[i % 3] | AG_SPRITE_MAY_ROTATE, &sprites[i]));
    host_frames(h, 1);
    assert_int_equal(host_check_regions(h, NULL), COUNT_OF(sprites));
    size_t left = host_thin_out(h, sprites, COUNT_OF(sprites));
    assert_ok(import(h, 33, 17, 0, &sprites[0]));
    host_compact(h);
    assert_true(host_stats(h).sprites_moved > 0);
    assert_int_equal(host_check_regions(h, NULL), left);
}

HOST_TEST(imported_sprites_have_their_gutters_and_mips_before_and_after_moves)
{
    for (int cpu = 0; cpu < 2; cpu++) {
        h->options.cpu = cpu;
        import_and_move(h, AG_FORMAT_RGBA8, 1, 1);
        import_and_move(h, AG_FORMAT_R8, 3, 2);
        import_and_move(h, AG_FORMAT_BC1, 2, 1);
    }
}

HOST_TEST(an_import_reads_its_rectangle_of_the_texture_at_every_level, .own_pixels = true)
{
    HOST_START(h, .format = AG_FORMAT_R8, .levels = 2, .page_width = 32);
    static const uint8_t base[4][6] = {[2] = {[4] = 1, 2}, [3] = {[4] = 3, 4}};
    static const uint8_t half[2][3] = {[1] = {[2] = 5}};
    static const ag_mip texture[] = {{base, 6}, {half, 3}};
    ag_sprite_desc desc = {sizeof desc,    .width = 2,
                           .height = 2,    .texture = (uintptr_t)texture,
                           .texture_x = 4, .texture_y = 2};
    ag_sprite sprite;
    assert_ok(ag_atlas_add(h->atlas, &desc, &sprite, NULL));
    host_frames(h, 1);
    ag_location at = host_locate(h, sprite);
    page_view page = host_page(h, &at);
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(page.pixels[0][(at.rect.y + i / 2) * page.strides[0] + at.rect.x + i % 2],
                         i + 1);
    assert_int_equal(page.pixels[1][at.rect.y / 2 * page.strides[1] + at.rect.x / 2], 5);
}

HOST_TEST(a_texture_is_released_only_once_its_copies_have_finished, .gpu.on_drain = MOCK_ORDER)
{
    HOST_START(h, .page_width = 64);
    ag_sprite sprite = {0};
    assert_ok(import(h, 9, 9, 0, &sprite));
    host_frames(h, 3);
    assert_true(host_shows(h, sprite));
    assert_int_equal(h->images_lent, 1);
    assert_int_equal(host_stats(h).queued_bytes, 0);
    mock_settle_all(h->mock, MOCK_FINISH);
    host_frames(h, 1);
    assert_int_equal(h->images_lent, 0);
}

HOST_TEST(a_back_end_that_does_not_import_is_never_asked_to, .gpu.no_imports = true)
{
    log_record log = {0};
    ag_logger logger = log_record_hook(&log);
    HOST_START(h, .page_width = 64, .logger = &logger);
    assert_status(import(h, 8, 8, 0, &(ag_sprite){0}), AG_UNSUPPORTED);
    assert_non_null(strstr(log.last, "AG_BACKEND_IMPORTS"));
    host_frames(h, 1);
    assert_int_equal(mock_get_stats(h->mock).batches, 0);
    host_stop(h);
}

HOST_TEST(an_import_that_cannot_be_made_is_refused_by_name)
{
    static const struct {
        ag_sprite_desc desc;
        ag_status status;
        const char *named;
    } cases[] = {
        {{.texture = 1, .pixels = ""}, AG_BAD_ARGUMENT, "`pixels`"},
        {{.texture = 1, .flags = AG_SPRITE_CLEAR_GUTTER}, AG_BAD_ARGUMENT, "CLEAR_GUTTER"},
        {{.texture = 1, .flags = AG_SPRITE_RGB8}, AG_BAD_ARGUMENT, "converts"},
        {{.texture = 1, .flags = AG_SPRITE_WRAP_GUTTER | AG_SPRITE_NO_GUTTER},
         AG_BAD_ARGUMENT,
         "more than one"},
        {{.texture = 1, .texture_y = 3}, AG_BAD_ARGUMENT, "whole blocks"},
        {{.texture = 1, .texture_x = 0xffffff00}, AG_BAD_ARGUMENT, "outside"},
        {{.texture_x = 32}, AG_BAD_ARGUMENT, "without `texture`"},
        {{.texture = 1}, AG_UNSUPPORTED, "too many copies"},
    };
    log_record log = {0};
    ag_logger logger = log_record_hook(&log);
    HOST_START(h, .page_width = 256, .levels = 6, .logger = &logger);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ag_sprite_desc desc = cases[i].desc;
        desc.struct_size = sizeof desc;
        desc.width = desc.height = 8;
        assert_status(ag_atlas_add(h->atlas, &desc, NULL, NULL), cases[i].status);
        assert_non_null(strstr(log.last, cases[i].named));
    }
    host_frames(h, 1);
    assert_int_equal(host_stats(h).commits, 0);
    host_stop(h);
}
