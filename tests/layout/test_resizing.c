/* One page that grows and shrinks. */
#include "driver.h"

#include "base/geometry.h"

enum { LEAST = 16, SIDE = 256, BUDGET = SIDE * SIDE / 16 };

/* A full page of squares, of which one in `every` is left. */
static driver *thinned(bool own_copy, uint32_t square, uint32_t every)
{
    uint32_t count = SIDE / square * (SIDE / square);
    driver *self = driver_create((driver_config){.side = SIDE,
                                                 .least_side = LEAST,
                                                 .sprites = count,
                                                 .own_copy = own_copy,
                                                 .held_frames = 2});
    for (uint32_t id = 0; id < count; id++)
        assert_true(driver_add(self, id, square, square, false));
    for (uint32_t id = 0; id < count; id++)
        if (id % every != every - 1)
            driver_remove(self, id);
    return self;
}

static uint32_t area_after(driver *self, int frames)
{
    while (frames--)
        driver_frame(self, BUDGET);
    return self->pages[0].width * self->pages[0].height;
}

TEST(a_page_that_has_grown_is_filled_to_its_new_edges)
{
    driver *self = driver_create((driver_config){.side = 32, .max_pages = 1});
    uint32_t id = 0;
    for (uint32_t side = 32; side <= SIDE; side *= 2) {
        assert_true(!id || driver_resize(self, 0, side, side));
        while (id < 4096 && driver_add(self, id, 4, 4, false))
            id++;
        assert_int_equal(id, side * side / 16);
    }
    assert_false(driver_resize(self, 0, SIDE - 1, 2 * SIDE));
    driver_destroy(self);
}

TEST(frames_shrink_a_page_to_three_times_its_blocks_and_a_compaction_to_the_least)
{
    for (int variant = 0; variant < 4; variant++) {
        driver *self = thinned(variant % 2, variant / 2 ? 4 : 16, 17);
        assert_int_equal(area_after(self, 15), SIDE * SIDE);
        assert_int_equal(area_after(self, 60), SIDE * SIDE / 4);
        driver_compact(self);
        assert_int_equal(area_after(self, 0), SIDE * SIDE / 16);
        assert_int_equal(self->shrinks, 2);
        driver_destroy(self);
    }
}

TEST(a_page_does_not_shrink_while_an_add_waits)
{
    driver *self = thinned(false, 16, 17);
    for (int frame = 0; frame < 60; frame++) {
        ag_layout_want(self->layout, SIDE, SIDE, true);
        driver_frame(self, BUDGET);
    }
    assert_int_equal(self->shrinks, 0);
    driver_destroy(self);
}

TEST(a_page_shrinks_as_far_as_a_pin_and_a_wide_block_allow)
{
    for (int thorough = 0; thorough < 2; thorough++) {
        driver *self = driver_create((driver_config){.side = SIDE, .least_side = LEAST});
        driver_add(self, 0, SIDE, 40, false);
        ag_layout_bar(self->layout, 0, (ag_rect[]){{0, 64, SIDE, SIDE - 64}, {8, 0, SIDE - 8, 64}},
                      2);
        driver_add(self, 1, 4, 4, false);
        driver_pin(self, 1, true);
        ag_layout_bar(self->layout, 0, NULL, 0);
        driver_add(self, 2, SIDE, 150, false);
        driver_add(self, 3, 100, 2, false);
        driver_remove(self, 0);
        driver_remove(self, 2);
        if (thorough)
            driver_compact(self);
        assert_int_equal(area_after(self, thorough ? 0 : 100), 128 * 64);
        driver_destroy(self);
    }
}

TEST(an_attempt_to_shrink_that_gets_nowhere_is_not_repeated)
{
    driver *self = driver_create((driver_config){.side = SIDE, .least_side = LEAST});
    driver_add(self, 0, SIDE - 8, 2, false);
    driver_add(self, 1, 2, SIDE - 8, false);
    assert_int_equal(area_after(self, 100), SIDE * SIDE);
    for (int frame = 0; frame < 3000; frame++, driver_next_frame(self))
        assert_false(ag_planner_has_work(self->planner));
    driver_remove(self, 1);
    assert_int_equal(area_after(self, 60), SIDE * LEAST);
    driver_destroy(self);
}

TEST(adds_fill_all_that_is_not_barred)
{
    enum { SQUARE = 4, OPEN = 64 };
    static const ag_rect bars[] = {{0, 0, SIDE, 96},
                                   {0, 96, 32, OPEN},
                                   {32 + OPEN, 96, SIDE - 32 - OPEN, OPEN},
                                   {0, 96 + OPEN, SIDE, SIDE - 96 - OPEN}};
    driver *self = driver_create((driver_config){.side = SIDE, .max_pages = 1});
    ag_layout_bar(self->layout, driver_open_page(self, SIDE, SIDE), bars, COUNT_OF(bars));
    uint32_t id = 0;
    for (; driver_add(self, id, SQUARE, SQUARE, false); id++)
        assert_true(ag_rect_inside(self->sprites[id].at.rect, (ag_rect){32, 96, OPEN, OPEN}));
    assert_int_equal(id, OPEN * OPEN / SQUARE / SQUARE);
    ag_layout_bar(self->layout, 0, NULL, 0);
    assert_true(driver_add(self, id, SIDE, 96, false));
    driver_destroy(self);
}

TEST(the_open_area_is_the_largest_hole_or_else_a_band)
{
    driver *self = thinned(false, 16, 2);
    for (int frame = 0; frame < 3; frame++)
        driver_next_frame(self);
    bool is_free;
    ag_rect open = ag_layout_find_open_area(self->layout, 0, false, &is_free);
    assert_true(!is_free && open.width == SIDE && open.height >= SIDE / 4 &&
                open.height <= SIDE / 2);
    assert_true(driver_resize(self, 0, SIDE, 2 * SIDE));
    open = ag_layout_find_open_area(self->layout, 0, false, &is_free);
    assert_true(is_free && ag_rect_equal(open, (ag_rect){0, SIDE, SIDE, SIDE}));
    driver_destroy(self);
}
