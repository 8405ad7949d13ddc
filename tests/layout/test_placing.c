#include "driver.h"

TEST(equal_squares_fill_a_page_exactly)
{
    driver *self = driver_create((driver_config){.side = 64, .max_pages = 1});
    for (uint32_t id = 0; id < 256; id++)
        assert_true(driver_add(self, id, 4, 4, false));
    assert_false(driver_add(self, 256, 1, 1, false));
    driver_destroy(self);
}

TEST(the_fullest_page_with_room_is_used)
{
    driver *self = driver_create((driver_config){.side = 64});
    driver_add(self, 0, 64, 40, false);
    driver_add(self, 1, 64, 56, false);
    driver_frame(self, 1);
    driver_add(self, 2, 8, 8, false);
    driver_add(self, 3, 9, 9, false);
    assert_int_equal(self->sprites[2].at.page, self->sprites[1].at.page);
    assert_int_equal(self->sprites[3].at.page, self->sprites[0].at.page);
    driver_destroy(self);
}

TEST(retired_space_is_not_used_until_it_is_freed)
{
    driver *self = driver_create((driver_config){.side = 64, .max_pages = 1});
    driver_add(self, 0, 64, 32, false);
    driver_add(self, 1, 64, 32, false);
    driver_remove(self, 0);
    assert_false(driver_add(self, 2, 64, 32, false));
    driver_next_frame(self);
    assert_true(driver_add(self, 2, 64, 32, false));
    driver_destroy(self);
}

TEST(a_rectangle_is_rotated_only_if_it_may_be)
{
    driver *self = driver_create((driver_config){.side = 64, .max_pages = 1});
    driver_add(self, 0, 64, 50, false);
    assert_false(driver_add(self, 1, 10, 30, false));
    assert_true(driver_add(self, 1, 10, 30, true));
    assert_true(self->sprites[1].at.rotated);
    driver_destroy(self);
}

TEST(a_sealed_page_takes_nothing)
{
    driver *self = driver_create((driver_config){.side = 64});
    driver_add(self, 0, 40, 40, false);
    driver_seal_page(self, 0);
    driver_add(self, 1, 4, 4, false);
    assert_int_equal(self->sprites[1].at.page, 1);
    assert_int_equal(driver_compact(self), 0);
    driver_destroy(self);
}

TEST(large_tiles_keep_to_their_grid_among_strays)
{
    driver *self = driver_create((driver_config){.side = 100, .max_pages = 1});
    for (uint32_t id = 0; id < 20; id += 2) {
        driver_add(self, id, 16, 16, false);
        driver_add(self, id + 1, 3 + id % 5, 5, false);
        ag_rect tile = self->sprites[id].at.rect;
        assert_true(id < 6 || (tile.x % 16 == 0 && tile.y % 16 == 0));
    }
    driver_destroy(self);
}

static ag_layout_spot place(ag_layout *layout, uint32_t width, uint32_t height)
{
    ag_layout_spot spot;
    assert_int_equal(ag_layout_place(layout, width, height, false, &spot), AG_OK);
    return spot;
}

TEST(the_limits_of_side_page_and_owner_are_reached)
{
    enum { SIDE = AG_MAX_PAGE_SIDE, LAST = AG_MAX_PAGES - 1 };
    driver *self = driver_create((driver_config){0});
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
    ag_layout_close_page(layout, 1);
    ag_layout_settle(layout, place(layout, SIDE, SIDE - 1).block, 0, false);
    ag_layout_block filler = place(layout, SIDE, 1).block;
    assert_int_equal(ag_layout_open_page(layout, 1, 1, 1), AG_OK);
    ag_layout_settle(layout, place(layout, 1, 1).block, AG_MAX_SPRITES - 1, false);
    ag_layout_free(layout, filler);
    assert_int_equal(ag_layout_resize_page(layout, 1, SIDE, SIDE), AG_OK);
    ag_layout_plan plan;
    ag_planner_prepare(self->planner, (ag_plan_order){.most_moves = 1, .thorough = true});
    ag_planner_run(self->planner);
    assert_int_equal(ag_planner_collect(self->planner, &plan), AG_OK);
    assert_int_equal(plan.count, 1);
    assert_int_equal(plan.moves[0].owner, AG_MAX_SPRITES - 1);
    driver_destroy(self);
}

TEST(a_small_sprite_takes_under_forty_bytes)
{
    enum { SPRITES = 20000 };
    driver *self = driver_create((driver_config){0});
    assert_int_equal(ag_layout_open_page(self->layout, 0, 4096, 4096), AG_OK);
    for (int i = 0; i < SPRITES; i++)
        place(self->layout, 8 + driver_random(self, 17), 8 + driver_random(self, 17));
    assert_in_range(ag_heap_bytes(&self->heap), 0, 40 * SPRITES);
    driver_destroy(self);
}
