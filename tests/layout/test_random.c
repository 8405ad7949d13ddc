/* Seeded drivers that do everything the interface allows, in any order. */
#include "driver.h"

#include "base/geometry.h"

enum { SIDE = 64, SIDE_WITH_ROWS = 160, IDS = 300, IDS_WITH_ROWS = 3000 };

static bool has_rows(const driver *self)
{
    return self->config.side == SIDE_WITH_ROWS;
}

static uint32_t ids_of(const driver *self)
{
    return has_rows(self) ? IDS_WITH_ROWS : IDS;
}

static uint32_t random_side(driver *self)
{
    if (has_rows(self))
        return 1 + driver_random(self, driver_random(self, 100) ? 7 : 40);
    return 1 + driver_random(self, driver_random(self, 8) ? 10 : 40);
}

static void add_random(driver *self, uint32_t id)
{
    uint32_t width = random_side(self), height = random_side(self);
    bool may_rotate = !driver_random(self, 4);
    if (driver_add(self, id, width, height, may_rotate))
        return;
    /* Room may be kept for an add that waits, until a plan is made that it does not wait for. Rows
     * give theirs up a few at a time. */
    uint32_t phase = self->frame % 16;
    if (phase > 10 && !has_rows(self)) {
        assert_false(driver_has_room(self, width, height));
        assert_false(may_rotate && driver_has_room(self, height, width));
    }
    ag_layout_want(self->layout, width, height, phase < 6);
}

static void change_random(driver *self, bool growing)
{
    uint32_t id = driver_random(self, ids_of(self));
    driver_sprite *sprite = &self->sprites[id];
    if (!sprite->at.block) {
        if (growing || !driver_random(self, 6))
            add_random(self, id);
    } else if (!growing || !driver_random(self, 4)) {
        driver_remove(self, id);
    } else if (!sprite->going.block && !driver_random(self, 30)) {
        driver_pin(self, id, !sprite->pinned);
    }
}

static void resize_first_page(driver *self)
{
    const driver_page *page = &self->pages[0];
    if (page->cells && page->width < 2 * self->config.side)
        driver_resize(self, 0, AG_MAX(page->width + driver_random(self, 13) - 6, self->config.side),
                      AG_MAX(page->height + driver_random(self, 13) - 6, self->config.side));
}

static void change_some(driver *self, uint32_t most)
{
    for (uint32_t changes = driver_random(self, has_rows(self) ? 8 * most : most); changes--;)
        change_random(self, self->frame % 60 < 35);
    if (!driver_random(self, 60))
        resize_first_page(self);
}

/* The layout goes on changing between the three calls, and a plan may be dropped. */
static void plan(driver *self)
{
    ag_plan_order order = {1 + driver_random(self, SIDE * SIDE / 2), 1 + driver_random(self, 200),
                           !driver_random(self, 10)};
    ag_planner_prepare(self->planner, order);
    change_some(self, 5);
    ag_planner_run(self->planner);
    driver_free_retired(self);
    change_some(self, 5);
    if (!self->config.own_copy || driver_random(self, 20))
        driver_collect(self, order);
}

static void play_frame(driver *self)
{
    change_some(self, 50);
    plan(self);
    for (uint32_t id = 0; id < ids_of(self); id++)
        if (self->sprites[id].going.block && driver_random(self, 3))
            driver_end_move(self, id, driver_random(self, 10));
    driver_next_frame(self);
}

static driver *play(uint32_t seed, uint32_t frames, uint64_t fail_allocation)
{
    static const uint32_t caps[] = {0, 1, 3};
    driver *self = driver_create((driver_config){.side = seed % 7 == 2 ? SIDE_WITH_ROWS : SIDE,
                                                 .own_copy = seed / 3 % 2,
                                                 .max_pages = caps[seed % 3],
                                                 .between_pages_only = seed % 5 == 4,
                                                 .held_frames = seed % 4,
                                                 .fail_allocation = fail_allocation});
    self->random.state = seed;
    while (self->frame < frames)
        play_frame(self);
    driver_commit(self);
    return self;
}

TEST(nothing_overlaps_and_no_room_is_missed)
{
    uint64_t moves = 0;
    for (uint32_t seed = 0; seed < 60; seed += SLOWDOWN) {
        driver *self = play(seed, 150, 0);
        moves += self->moves;
        driver_destroy(self);
    }
    assert_true(moves > 1000 / SLOWDOWN);
}

TEST(an_atlas_that_stops_changing_stops_moving)
{
    for (uint32_t seed = 100; seed < 130; seed += SLOWDOWN) {
        driver *self = play(seed, 30 + seed % 30, 0);
        for (int frame = 0; frame < 400; frame++)
            assert_true(driver_frame(self, SIDE * SIDE / 4) == 0 || frame < 60);
        driver_destroy(self);
    }
}

TEST(thorough_plans_come_to_an_end_and_open_no_page)
{
    for (uint32_t seed = 200; seed < 230; seed += SLOWDOWN) {
        driver *self = play(seed, 30 + seed % 30, 0);
        uint32_t pages = self->open_pages;
        driver_compact(self);
        assert_true(self->open_pages <= pages);
        assert_int_equal(driver_compact(self), 0);
        driver_destroy(self);
    }
}

TEST(any_allocation_may_fail)
{
    static const uint32_t seeds[] = {0, 1, 3, 4, 5, 9};
    for (size_t at = 0; at < COUNT_OF(seeds); at += SLOWDOWN)
        for (uint64_t failing = 1, made = 1; failing <= made; failing += 1 + made / 150) {
            driver *self = play(seeds[at], 40, failing);
            driver_compact(self);
            made = self->allocator.attempts;
            driver_destroy(self);
        }
}

/* A page that loses most of its blocks makes its holes again, and needs many more than it had. */
TEST(any_allocation_may_fail_while_a_page_starts_again)
{
    enum { BLOCKS = SIDE * SIDE / 4 };
    for (uint64_t failing = 1, made = 1; failing <= made; failing++) {
        driver *self = driver_create(
            (driver_config){.side = SIDE, .max_pages = 1, .fail_allocation = failing});
        for (uint32_t id = 0; id < BLOCKS; id++)
            driver_add(self, id, 2, 2, false);
        for (uint32_t id = 0; id < BLOCKS; id++)
            if (driver_random(self, 3))
                driver_remove(self, id);
        driver_next_frame(self);
        for (uint32_t id = 0; id < BLOCKS; id++)
            assert_true(self->sprites[id].at.block || driver_add(self, id, 2, 2, false));
        made = self->allocator.attempts;
        driver_destroy(self);
    }
}
