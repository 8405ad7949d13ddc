/* Formats, supplied levels, strides and rotation. The mock checks alignment at every level. */
#include "support/testing.h"

enum { COUNT = 48 };

HOST_TEST(every_format_moves_with_all_its_levels_and_its_gutter)
{
    for (ag_format format = 0; ag_format_block(format).bytes; format++) {
        for (uint32_t levels = 1; levels <= 3; levels += 2) {
            uint32_t cell = ag_format_block(format).width << (levels - 1);
            h->options.gpu.copy_mode = (format + levels) % 3;
            /* Neither side is a multiple of the cell. */
            HOST_START(h, .format = format, .levels = levels, .page_width = 24 * cell + cell / 2,
                       .page_height = 20 * cell + cell / 2);
            ag_sprite sprites[COUNT];
            size_t kept = host_fragment(h, sprites, COUNT, 8 * cell, AG_SPRITE_MAY_ROTATE);
            assert_true(host_check_regions(h, host_drawn(h)) > 0);
            host_compact(h);
            host_frames(h, 1);
            assert_true(host_check_regions(h, host_drawn(h)) > 0);
            assert_true(host_stats(h).sprites_moved > 0);
            ag_location at = host_locate(h, sprites[kept - 1]);
            assert_true(at.u1 == (float)(at.rect.x + at.rect.width) / (float)(24 * cell));
        }
    }
}

HOST_TEST(the_levels_of_a_block_format_must_be_supplied)
{
    HOST_START(h, .format = AG_FORMAT_BC7, .levels = 2, .page_width = 64);
    ag_sprite_desc *desc = host_image(h, 8, 8, 0);
    desc->mips = NULL;
    assert_status(ag_atlas_add(h->atlas, desc, NULL, NULL), AG_BAD_ARGUMENT);
    image_free(desc);
}

HOST_TEST(a_sprite_can_be_cut_from_a_sheet_stored_either_way_up)
{
    HOST_START(h, .format = AG_FORMAT_R8, .page_width = 64);
    enum { SHEET = 37, WIDTH = 9, HEIGHT = 7 };
    uint8_t sheet[2 * HEIGHT - 1][SHEET] = {{0}};
    uint8_t *middle = &sheet[HEIGHT - 1][5];
    image_write(AG_FORMAT_R8, 0, WIDTH, HEIGHT, 0, middle, SHEET);
    for (int y = 1; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            middle[-y * SHEET + x] = middle[y * SHEET + x];
    ag_sprite_desc desc = {
        .struct_size = sizeof desc, .width = WIDTH, .height = HEIGHT, .pixels = middle};
    for (desc.stride = -SHEET; desc.stride <= SHEET; desc.stride += 2 * SHEET)
        assert_ok(ag_atlas_add(h->atlas, &desc, NULL, NULL));
    desc.stride = WIDTH - 1;
    assert_status(ag_atlas_add(h->atlas, &desc, NULL, NULL), AG_BAD_ARGUMENT);
    host_frames(h, 1);
    assert_int_equal(host_stats(h).sprites, 2);
    assert_true(host_check_regions(h, host_drawn(h)) > 0);
}

HOST_TEST(a_sprite_is_turned_only_if_it_may_be)
{
    HOST_START(h, .page_width = 32, .page_height = 128);
    assert_status(host_try_add(h, 100, 10, 0).status, AG_TOO_LARGE);
    ag_sprite turned = host_add(h, 100, 10, AG_SPRITE_MAY_ROTATE);
    ag_sprite upright[COUNT];
    size_t kept = host_fragment(h, upright, COUNT, 24, 0);
    for (size_t i = 0; i < kept; i++)
        assert_int_equal(host_locate(h, upright[i]).flags, AG_LOCATION_VISIBLE);
    ag_location at = host_locate(h, turned);
    assert_int_equal(at.flags, AG_LOCATION_VISIBLE | AG_LOCATION_ROTATED);
    assert_int_equal(at.rect.width, 10);
    assert_int_equal(at.rect.height, 100);
}

HOST_TEST(a_block_format_is_never_turned)
{
    HOST_START(h, .format = AG_FORMAT_BC1, .page_width = 32, .page_height = 128);
    assert_status(host_try_add(h, 100, 8, AG_SPRITE_MAY_ROTATE).status, AG_TOO_LARGE);
}

HOST_TEST(moves_keep_a_sprites_orientation, .keeps_history = true)
{
    HOST_START(h, .page_width = 32, .page_height = 128);
    ag_sprite sprites[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sprites[i] = host_add(h, i % 8 < 4 ? 40 : 6, i % 8 < 4 ? 6 : 40, AG_SPRITE_MAY_ROTATE);
    host_frames(h, 1);
    size_t kept = host_thin_out(h, sprites, COUNT);
    host_compact(h);
    host_frames(h, 1);
    for (size_t i = 0; i < kept; i++)
        assert_int_equal(host_locate(h, sprites[i]).flags & AG_LOCATION_ROTATED,
                         i % 2 ? 0 : AG_LOCATION_ROTATED);
    size_t moved_turned = 0;
    for (size_t i = 0; i < h->event_count; i++)
        moved_turned += h->events[i].kind == AG_EVENT_MOVED &&
                        h->events[i].location.flags & AG_LOCATION_ROTATED;
    assert_true(moved_turned > 0);
}
