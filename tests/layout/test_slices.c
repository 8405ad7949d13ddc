/* A frame's work follows its changes, and not the size of the atlas. Work is counted in steps. */
#include "driver.h"

#include "layout/plan/planning.h"

enum { CHANGES = 200, MOST_STEPS = 3 * AG_STEPS_OF_SLICE };

typedef struct meter {
    driver *self;
    uint64_t steps, worst;
    uint32_t changes;
} meter;

static void end_frame(meter *count, bool thorough)
{
    driver *self = count->self;
    if (thorough || ag_planner_has_work(self->planner))
        driver_plan(self, (ag_plan_order){UINT32_MAX, CHANGES, thorough});
    driver_commit(self);
    driver_next_frame(self);
    uint64_t steps = self->layout->store.work.steps;
    count->worst = AG_MAX(count->worst, steps - count->steps);
    count->steps = steps;
}

static void toggle(meter *count, uint32_t id, uint32_t longest)
{
    driver *self = count->self;
    uint32_t width = rng_between(&self->random, longest / 3, longest);
    if (self->sprites[id].at.block)
        driver_remove(self, id);
    else
        driver_add(self, id, width, rng_between(&self->random, longest / 2, longest), false);
    if (++count->changes % CHANGES == 0)
        end_frame(count, false);
}

/* Fills, thins out, churns and compacts. Returns the steps of the worst frame. */
static uint64_t worst_frame(driver_config config, uint32_t longest)
{
    config.never_validates = true;
    config.held_frames = 2;
    meter count = {.self = driver_create(config)};
    driver *self = count.self;
    for (uint32_t id = 0; id < config.sprites; id++)
        toggle(&count, id, longest);
    uint32_t pages = self->open_pages;
    for (uint32_t change = 0; change < 2 * config.sprites; change++)
        toggle(&count, driver_random(self, config.sprites), longest);
    do
        end_frame(&count, true);
    while (self->next != AG_PLAN_DONE);
    assert_in_range(self->open_pages, 1, pages * 6 / 10 + 1);
    driver_destroy(self);
    return count.worst;
}

TEST(a_frame_is_short_on_a_page_of_very_many_sprites)
{
    for (int copies = 0; copies < 2; copies++) {
        driver_config config = {
            .side = 2048, .sprites = 150000 / SLOWDOWN, .max_pages = 1, .own_copy = copies};
        assert_in_range(worst_frame(config, 6), 1, MOST_STEPS);
    }
}

TEST(a_frame_is_short_among_thousands_of_pages)
{
    for (int copies = 0; copies < 2; copies++) {
        driver_config config = {.side = 32, .sprites = 40000 / SLOWDOWN, .own_copy = copies};
        assert_in_range(worst_frame(config, 10), 1, MOST_STEPS);
    }
}

TEST(the_copy_catches_up_in_slices)
{
    enum { COUNT = 60000 };
    driver *self = driver_create((driver_config){.side = 1024, .sprites = COUNT, .own_copy = true});
    for (uint32_t id = 0; id < COUNT; id++)
        driver_add(self, id, 4, 4, false);
    uint32_t slices = 0;
    for (self->next = AG_PLAN_MORE; self->next == AG_PLAN_MORE; slices++)
        driver_plan(self, (ag_plan_order){1, 1, false});
    assert_in_range(slices, 4, 20);
    driver_destroy(self);
}

TEST(holes_that_have_fallen_behind_catch_up_for_an_add_at_the_cap_and_by_themselves)
{
    enum { SIDE = 256, SQUARE = 16, COUNT = SIDE * SIDE / SQUARE / SQUARE };
    for (int adds = 0; adds < 2; adds++) {
        driver *self = driver_create((driver_config){.side = SIDE, .max_pages = 1});
        ag_store *store = &self->layout->store;
        for (uint32_t id = 0; id < COUNT; id++)
            driver_add(self, id, SQUARE, SQUARE, false);
        for (uint32_t id = 0; id < COUNT; id++)
            if (self->sprites[id].at.rect.y >= SQUARE)
                ag_layout_free(self->layout, self->sprites[id].at.block);
        store->lag_credit = 0;
        ag_layout_tend(self->layout);
        assert_true(store->lag > AG_MOST_LAG);
        if (adds)
            assert_ok(
                ag_layout_place(self->layout, SIDE, SIDE - SQUARE, false, &(ag_layout_spot){0}));
        else
            ag_layout_tick(self->layout);
        assert_int_equal(store->lag, 0);
        driver_destroy(self);
    }
}
