#include "groups.h"
#include "host.h"

static void equal_squares_fill_a_page_exactly(void **state)
{
    (void)state;
    host *self = host_create((host_config){.side = 64, .max_pages = 1});
    for (uint32_t id = 0; id < 256; id++)
        assert_true(host_add(self, id, 4, 4, false));
    assert_false(host_add(self, 256, 1, 1, false));
    host_destroy(self);
}

static void the_fullest_page_with_room_is_used(void **state)
{
    (void)state;
    host *self = host_create((host_config){.side = 64});
    host_add(self, 0, 64, 40, false);
    host_add(self, 1, 64, 56, false);
    host_tick(self, 1);
    host_add(self, 2, 8, 8, false);
    host_add(self, 3, 9, 9, false);
    assert_int_equal(self->sprites[2].at.page, self->sprites[1].at.page);
    assert_int_equal(self->sprites[3].at.page, self->sprites[0].at.page);
    host_destroy(self);
}

static void retired_space_is_not_used_until_it_is_freed(void **state)
{
    (void)state;
    host *self = host_create((host_config){.side = 64, .max_pages = 1});
    host_add(self, 0, 64, 32, false);
    host_add(self, 1, 64, 32, false);
    host_remove(self, 0);
    assert_false(host_add(self, 2, 64, 32, false));
    host_next_frame(self);
    assert_true(host_add(self, 2, 64, 32, false));
    host_destroy(self);
}

static void a_rectangle_is_rotated_only_if_it_may_be(void **state)
{
    (void)state;
    host *self = host_create((host_config){.side = 64, .max_pages = 1});
    host_add(self, 0, 64, 50, false);
    assert_false(host_add(self, 1, 10, 30, false));
    assert_true(host_add(self, 1, 10, 30, true));
    assert_true(self->sprites[1].at.rotated);
    host_destroy(self);
}

static void a_sealed_page_takes_nothing(void **state)
{
    (void)state;
    host *self = host_create((host_config){.side = 64});
    host_add(self, 0, 40, 40, false);
    host_seal_page(self, 0);
    host_add(self, 1, 4, 4, false);
    assert_int_equal(self->sprites[1].at.page, 1);
    assert_int_equal(host_compact(self), 0);
    host_destroy(self);
}

static void large_tiles_keep_to_their_grid_among_strays(void **state)
{
    (void)state;
    host *self = host_create((host_config){.side = 100, .max_pages = 1});
    for (uint32_t id = 0; id < 20; id += 2) {
        host_add(self, id, 16, 16, false);
        host_add(self, id + 1, 3 + id % 5, 5, false);
        ag_rect tile = self->sprites[id].at.rect;
        assert_true(id < 6 || (tile.x % 16 == 0 && tile.y % 16 == 0));
    }
    host_destroy(self);
}

static ag_layout_spot place(ag_layout *layout, uint32_t width, uint32_t height)
{
    ag_layout_spot spot;
    assert_int_equal(ag_layout_place(layout, width, height, false, &spot), AG_OK);
    return spot;
}

static void the_limits_of_side_page_and_owner_are_reached(void **state)
{
    (void)state;
    enum { SIDE = AG_MAX_PAGE_SIDE, LAST = AG_MAX_PAGES - 1 };
    host *self = host_create((host_config){0});
    ag_layout *layout = self->layout;
    ag_layout_spot spot;
    assert_int_equal(ag_layout_open_page(layout, LAST, SIDE, SIDE), AG_OK);
    ag_layout_block whole = place(layout, SIDE, SIDE).block;
    assert_int_equal(ag_layout_place(layout, 1, 1, false, &spot), AG_FULL);
    ag_layout_free(layout, whole);
    place(layout, SIDE - 1, SIDE - 1);
    place(layout, 1, SIDE);
    place(layout, SIDE - 2, 1);
    assert_int_equal(ag_layout_place(layout, 2, 1, true, &spot), AG_FULL);

    assert_int_equal(ag_layout_open_page(layout, 0, SIDE, SIDE), AG_OK);
    ag_layout_block large = place(layout, SIDE, SIDE).block, last = place(layout, 1, 1).block;
    ag_layout_free(layout, large);
    assert_int_equal(ag_layout_open_page(layout, 1, 1, 1), AG_OK);
    ag_layout_free(layout, last);
    ag_layout_seal_page(layout, LAST);
    ag_layout_settle(layout, place(layout, 1, 1).block, AG_MAX_SPRITES - 1, false);
    ag_layout_plan plan;
    assert_int_equal(ag_layout_plan_transfer(layout, 0, 1, &plan), AG_OK);
    assert_int_equal(plan.count, 1);
    assert_int_equal(plan.moves[0].owner, AG_MAX_SPRITES - 1);
    host_destroy(self);
}

static void a_small_sprite_takes_under_forty_bytes(void **state)
{
    (void)state;
    enum { SPRITES = 20000 };
    host *self = host_create((host_config){0});
    assert_int_equal(ag_layout_open_page(self->layout, 0, 4096, 4096), AG_OK);
    for (int i = 0; i < SPRITES; i++)
        place(self->layout, 8 + host_random(self, 17), 8 + host_random(self, 17));
    assert_in_range(ag_heap_bytes(&self->heap), 0, 40 * SPRITES);
    host_destroy(self);
}

int run_placing_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_squares_fill_a_page_exactly),
        cmocka_unit_test(the_fullest_page_with_room_is_used),
        cmocka_unit_test(retired_space_is_not_used_until_it_is_freed),
        cmocka_unit_test(a_rectangle_is_rotated_only_if_it_may_be),
        cmocka_unit_test(a_sealed_page_takes_nothing),
        cmocka_unit_test(large_tiles_keep_to_their_grid_among_strays),
        cmocka_unit_test(the_limits_of_side_page_and_owner_are_reached),
        cmocka_unit_test(a_small_sprite_takes_under_forty_bytes),
    };
    return cmocka_run_group_tests_name("placing", tests, NULL, NULL);
}
