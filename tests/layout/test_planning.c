#include "driver.h"

#include "base/geometry.h"

enum { SIDE = 64, AREA = SIDE * SIDE, SQUARE = 8, PER_PAGE = AREA / SQUARE / SQUARE, LARGE = 1000 };

/* Full pages of squares, of which the white ones of a chequerboard are then removed. */
static driver *chequered(driver_config config, uint32_t pages)
{
    config.side = SIDE;
    driver *self = driver_create(config);
    for (uint32_t id = 0; id < pages * PER_PAGE; id++)
        assert_true(driver_add(self, id, SQUARE, SQUARE, false));
    for (uint32_t id = 0; id < pages * PER_PAGE; id++)
        if ((self->sprites[id].at.rect.x + self->sprites[id].at.rect.y) / SQUARE % 2)
            driver_remove(self, id);
    driver_next_frame(self);
    return self;
}

static void run_frames(driver *self, int frames, uint64_t budget)
{
    while (frames--)
        driver_frame(self, budget);
}

static uint32_t first_on(const driver *self, uint32_t page)
{
    uint32_t id = 0;
    while (!self->sprites[id].at.block || self->sprites[id].at.page != page)
        id++;
    return id;
}

TEST(half_empty_pages_are_merged_in_either_copy_mode)
{
    for (int between = 0; between < 2; between++) {
        driver *self = chequered((driver_config){.between_pages_only = between}, 5);
        run_frames(self, 12, AREA / 4);
        assert_int_equal(self->open_pages, 3);
        assert_int_equal(self->moves, PER_PAGE);
        driver_destroy(self);
    }
}

TEST(a_sprite_larger_than_the_budget_gets_room_made_and_moves)
{
    for (int between = 0; between < 2; between++) {
        driver *self =
            chequered((driver_config){.between_pages_only = between, .held_frames = 2}, 1);
        run_frames(self, 3, 1);
        driver_add(self, LARGE, 24, 24, false);
        assert_int_equal(self->open_pages, 2);
        run_frames(self, 40, 1);
        assert_int_equal(self->open_pages, 1);
        driver_destroy(self);
    }
}

TEST(the_page_with_a_pin_is_the_one_that_is_kept)
{
    for (uint32_t page = 0; page < 3; page++) {
        driver *self = chequered((driver_config){0}, 3);
        driver_pin(self, first_on(self, page), true);
        run_frames(self, 10, AREA / 4);
        driver_compact(self);
        assert_int_equal(self->open_pages, 2);
        assert_non_null(self->pages[page].cells);
        driver_destroy(self);
    }
}

TEST(a_page_that_cannot_be_emptied_does_not_hold_up_the_others)
{
    driver *self = chequered((driver_config){0}, 3);
    driver_open_page(self, SIDE + 1, SIDE);
    driver_add(self, LARGE, SIDE + 1, 4, false);
    run_frames(self, 20, AREA / 4);
    assert_int_equal(self->open_pages, 2);
    driver_destroy(self);
}

static void replace_random(driver *self, uint32_t ids)
{
    uint32_t id = driver_random(self, ids);
    if (!self->sprites[id].at.block)
        return;
    driver_remove(self, id);
    driver_add(self, id, SQUARE, SQUARE, false);
}

TEST(compaction_finishes_under_churn_with_late_commits)
{
    driver *self = chequered((driver_config){.held_frames = 2}, 7);
    for (int frame = 0; frame < 60; frame++) {
        for (int i = 0; i < 8; i++)
            replace_random(self, 7 * PER_PAGE);
        driver_plan_frame(self, AREA / 8);
        if (frame % 3 == 2)
            driver_commit(self);
        driver_next_frame(self);
    }
    assert_int_equal(self->open_pages, 4);
    driver_destroy(self);
}

/* Returns whether it was placed within so many frames. Small adds compete with it meanwhile. */
static bool wait_for_room(driver *self, uint32_t width, uint32_t height, int frames)
{
    while (!driver_add(self, LARGE, width, height, true)) {
        if (!frames--)
            return false;
        replace_random(self, PER_PAGE);
        ag_layout_want(self->layout, width, height, true);
        driver_frame(self, AREA / 32);
    }
    return true;
}

TEST(an_add_that_waits_gets_a_hole_in_either_copy_mode)
{
    for (uint32_t pages = 1; pages <= 2; pages++) {
        driver *self = chequered(
            (driver_config){.max_pages = pages, .between_pages_only = pages == 2, .held_frames = 2},
            pages);
        assert_true(wait_for_room(self, 40, 32, 20));
        driver_destroy(self);
    }
}

static bool in_top_half(const driver_sprite *sprite)
{
    return sprite->at.block && sprite->at.rect.y < SIDE / 2;
}

TEST(a_hole_is_made_where_there_are_no_pins)
{
    driver *self = chequered((driver_config){.max_pages = 1}, 1);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (in_top_half(&self->sprites[id]))
            driver_pin(self, id, true);
    ag_layout_want(self->layout, 32, 24, true);
    driver_frame(self, AREA);
    assert_true(driver_add(self, LARGE, 32, 24, false));
    driver_destroy(self);
}

TEST(a_hole_does_not_wait_for_space_that_is_held_for_ever)
{
    driver *self = chequered((driver_config){.max_pages = 1}, 1);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (in_top_half(&self->sprites[id]))
            ag_layout_retire(self->layout, self->sprites[id].at.block);
    for (int frame = 0; frame < 40; frame++) {
        ag_layout_want(self->layout, 32, 24, true);
        driver_frame(self, AREA);
    }
    assert_true(driver_add(self, LARGE, 32, 24, false));
    driver_destroy(self);
}

TEST(moves_for_an_add_that_can_never_fit_come_to_an_end)
{
    driver *self = chequered((driver_config){.max_pages = 1}, 1);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (self->sprites[id].at.block && self->sprites[id].at.rect.x == SIDE / 2)
            driver_pin(self, id, true);
    for (int frame = 0; frame < 100; frame++) {
        /* The first of a group is placed, and taken back when the second is refused. */
        ag_layout_spot first;
        assert_int_equal(ag_layout_place(self->layout, 4, 4, false, &first), AG_OK);
        assert_false(driver_add(self, LARGE, 44, 44, false));
        ag_layout_free(self->layout, first.block);
        ag_layout_want(self->layout, 44, 44 - frame % 2, true);
        assert_true(driver_frame(self, AREA / 4) == 0 || frame < 50);
    }
    driver_destroy(self);
}

TEST(a_hole_kept_for_an_add_is_given_up_when_its_page_empties)
{
    driver *self = chequered((driver_config){.max_pages = 1}, 1);
    ag_layout_want(self->layout, 32, 32, true);
    assert_true(driver_frame(self, AREA) > 0);
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (self->sprites[id].at.block)
            ag_layout_free(self->layout, self->sprites[id].at.block);
    ag_layout_spot spot;
    assert_int_equal(ag_layout_place(self->layout, SIDE, SIDE, false, &spot), AG_OK);
    driver_destroy(self);
}

/* A cache that stays 85% full, of small sprites and now and then a large one. */
static uint32_t large_adds_refused(uint64_t budget)
{
    enum { PAGE = 256, IDS = 2000 };
    driver *self = driver_create((driver_config){.side = PAGE, .max_pages = 1});
    uint32_t refused = 0;
    uint64_t live = 0;
    for (uint32_t add = 0; add < 6000; add++) {
        uint32_t least = add % 40 ? 4 : 28, id = add % IDS;
        uint32_t width = least + driver_random(self, 7), height = least + driver_random(self, 7);
        for (uint32_t old = id; old == id || live > PAGE * PAGE * 85 / 100;
             old = (id + 1 + driver_random(self, IDS - 1)) % IDS)
            if (self->sprites[old].at.block) {
                live -= ag_rect_area(self->sprites[old].at.rect);
                driver_remove(self, old);
            }
        if (driver_add(self, id, width, height, false)) {
            live += (uint64_t)width * height;
        } else {
            ag_layout_want(self->layout, width, height, false);
            refused += add % 40 == 0;
        }
        if (add % 20 == 0 && budget)
            driver_frame(self, budget);
        else if (add % 20 == 0)
            driver_next_frame(self);
    }
    driver_destroy(self);
    return refused;
}

TEST(holes_are_kept_ready_for_large_adds_at_the_cap)
{
    assert_in_range(large_adds_refused(0), 30, 150);
    assert_in_range(large_adds_refused(256 * 256 / 16), 0, 2);
}

TEST(thorough_compaction_leaves_no_page_and_no_gap_to_spare)
{
    driver *self = chequered((driver_config){0}, 5);
    driver_compact(self);
    assert_int_equal(self->open_pages, 3);
    assert_true(driver_has_room(self, SIDE, SIDE / 2));
    driver_destroy(self);
}

TEST(frames_do_not_scatter_what_a_compaction_has_gathered)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        driver *self = driver_create((driver_config){.side = 256, .max_pages = 1});
        self->random.state = seed;
        uint32_t count = 0;
        for (uint32_t width = 8;
             driver_add(self, count, width, 12 + driver_random(self, 17), false);
             width = 8 + driver_random(self, 19))
            count++;
        ag_layout_want(self->layout, 26, 28, false);
        for (uint32_t id = 0; id < count; id++)
            if (id % 5 < 2)
                driver_remove(self, id);
        assert_true(driver_compact(self) > 0);
        for (int frame = 0; frame < 10; frame++)
            assert_int_equal(driver_frame(self, UINT32_MAX), 0);
        driver_destroy(self);
    }
}
