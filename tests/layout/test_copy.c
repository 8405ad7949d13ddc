/* A planner with its own copy, while the layout goes on changing. */
#include "driver.h"

enum { SQUARE = 8, SIDE = 64, PER_PAGE = 64 };

static const ag_plan_order generous = {UINT32_MAX, DRIVER_MOST_MOVES, false};

/* Page 0 has room for two squares, and the last sprite is alone on page 1. */
static driver *with_one_stray(void)
{
    driver *self = driver_create((driver_config){.side = SIDE, .own_copy = true});
    for (uint32_t id = 0; id <= PER_PAGE; id++)
        driver_add(self, id, SQUARE, SQUARE, false);
    for (uint32_t id = 0; id < 8; id++)
        driver_remove(self, 2 * id);
    for (int frame = 0; frame < 50; frame++)
        driver_next_frame(self);
    ag_planner_prepare(self->planner, generous);
    ag_planner_run(self->planner);
    return self;
}

TEST(a_plan_changes_nothing_until_it_is_collected)
{
    driver *self = with_one_stray();
    for (uint32_t id = 0; id < 8; id++) {
        driver_add(self, 2 * id, SQUARE, SQUARE, false);
        assert_int_equal(self->sprites[2 * id].at.page, 0);
    }
    assert_int_equal(driver_collect(self, generous), 0);
    driver_destroy(self);
}

TEST(a_move_whose_place_was_taken_finds_another)
{
    driver *self = with_one_stray();
    for (uint32_t id = 0; id < 7; id++)
        driver_add(self, 2 * id, SQUARE, SQUARE, false);
    assert_int_equal(driver_collect(self, generous), 1);
    driver_destroy(self);
}

TEST(a_move_is_dropped_if_its_block_is_pinned_or_removed)
{
    for (int removes = 0; removes < 2; removes++) {
        driver *self = with_one_stray();
        if (removes)
            driver_remove(self, PER_PAGE);
        else
            driver_pin(self, PER_PAGE, true);
        assert_int_equal(driver_collect(self, generous), 0);
        driver_destroy(self);
    }
}

TEST(a_move_is_dropped_if_its_page_has_closed)
{
    driver *self = with_one_stray();
    for (uint32_t id = 0; id < PER_PAGE; id++)
        if (self->sprites[id].at.block)
            driver_remove(self, id);
    driver_next_frame(self);
    assert_int_equal(driver_open_page(self, SIDE, SIDE), 0);
    assert_int_equal(driver_collect(self, generous), 0);
    driver_destroy(self);
}

TEST(a_plan_that_is_never_collected_is_made_again)
{
    driver *self = with_one_stray();
    ag_planner_prepare(self->planner, generous);
    assert_int_equal(driver_plan(self, generous), 1);
    driver_destroy(self);
}

TEST(the_copy_costs_nothing_until_a_plan_is_wanted_and_goes_with_the_blocks)
{
    enum { COUNT = 20000 };
    size_t bytes[2];
    for (int copies = 0; copies < 2; copies++) {
        driver *self =
            driver_create((driver_config){.side = 512, .sprites = COUNT, .own_copy = copies});
        for (uint32_t id = 0; id < COUNT; id++)
            driver_add(self, id, 4, 4, false);
        bytes[copies] = ag_heap_bytes(&self->heap);
        driver_compact(self);
        for (uint32_t id = 1; id < COUNT; id++)
            driver_remove(self, id);
        for (int frame = 0; frame < 20; frame++)
            driver_frame(self, 100);
        assert_in_range(ag_heap_bytes(&self->heap), 0, self->allocator.peak_bytes / 6);
        driver_destroy(self);
    }
    assert_int_equal(bytes[0], bytes[1]);
}

static void replace_some(driver *self, uint32_t count, uint32_t longest)
{
    while (count--) {
        uint32_t id = driver_random(self, self->config.sprites);
        if (!self->sprites[id].at.block)
            continue;
        driver_remove(self, id);
        uint32_t width = 2 + driver_random(self, longest - 1);
        driver_add(self, id, width, 2 + driver_random(self, longest - 1), false);
    }
}

/* Returns the pages that are left of those that were, in percent. */
static uint32_t thin_out_under_churn(driver_config config, bool thorough, uint32_t fail_one_in)
{
    enum { LONGEST = 8 };
    config.own_copy = config.never_validates = true;
    config.held_frames = 2;
    driver *self = driver_create(config);
    for (uint32_t id = 0; id < config.sprites; id++)
        driver_add(self, id, 2 + id % (LONGEST - 1), 2 + driver_random(self, LONGEST - 1), false);
    uint32_t pages = self->open_pages;
    for (uint32_t id = 0; id < config.sprites; id++)
        if (id % 4)
            driver_remove(self, id);
    ag_plan_order order = {UINT32_MAX, DRIVER_MOST_MOVES, thorough};
    for (int frame = 0; frame < 80; frame++) {
        self->allocator.fail_one_in = fail_one_in;
        ag_planner_prepare(self->planner, order);
        self->allocator.fail_one_in = 0;
        replace_some(self, 20, LONGEST);
        self->allocator.fail_one_in = fail_one_in;
        ag_planner_run(self->planner);
        self->allocator.fail_one_in = 0;
        driver_commit(self);
        driver_next_frame(self);
        replace_some(self, 20, LONGEST);
        self->allocator.fail_one_in = fail_one_in;
        driver_collect(self, order);
    }
    assert_true(!fail_one_in || self->allocator.failures);
    uint32_t left = 100 * self->open_pages / pages;
    driver_destroy(self);
    return left;
}

TEST(plans_get_through_under_constant_churn_and_while_memory_fails)
{
    static const driver_config configs[] = {{.side = 64, .sprites = 3000},
                                            {.side = 192, .sprites = 16000}};
    for (size_t at = 0; at < COUNT_OF(configs); at++)
        for (int variant = 0; variant < 4; variant++)
            assert_in_range(thin_out_under_churn(configs[at], variant % 2, variant / 2 * 40), 1,
                            36);
}
