#include "driver.h"

#include "base/geometry.h"

static void start_move(driver *self, const ag_layout_move *move)
{
    assert_in_range(move->owner, 0, self->config.sprites - 1);
    driver_sprite *sprite = &self->sprites[move->owner];
    assert_int_equal(move->from, sprite->at.block);
    assert_false(sprite->going.block || sprite->pinned || move->to.rotated);
    assert_int_equal(move->to.rect.width, sprite->at.rect.width);
    assert_int_equal(move->to.rect.height, sprite->at.rect.height);
    assert_true(move->to.page != sprite->at.page || !self->config.between_pages_only);
    assert_true(self->moving_count < 8 * self->config.sprites);
    driver_take_cells(self, move->to);
    sprite->going = move->to;
    self->moving[self->moving_count++] = move->owner;
    self->moves++;
}

size_t driver_collect(driver *self, ag_plan_order order)
{
    ag_layout_plan plan = {.next = AG_PLAN_MORE};
    ag_status status = ag_planner_collect(self->planner, &plan);
    assert_true(status == AG_OK || (status == AG_OUT_OF_MEMORY && self->allocator.failures));
    uint64_t area = 0;
    for (size_t i = 0; i < plan.count; i++) {
        start_move(self, &plan.moves[i]);
        area += ag_rect_area(plan.moves[i].to.rect);
    }
    assert_true(area <= order.budget || plan.count == 1 || order.thorough);
    assert_in_range(plan.count, 0, order.most_moves);
    assert_true(order.thorough || plan.next != AG_PLAN_AWAIT);
    if (plan.shrink_width) {
        assert_true(driver_resize(self, 0, plan.shrink_width, plan.shrink_height));
        self->shrinks++;
    }
    self->next = plan.next;
    return plan.count;
}

size_t driver_plan(driver *self, ag_plan_order order)
{
    ag_planner_prepare(self->planner, order);
    ag_planner_run(self->planner);
    return driver_collect(self, order);
}

size_t driver_plan_frame(driver *self, uint64_t budget)
{
    ag_plan_order order = {budget, DRIVER_MOST_MOVES, false};
    return ag_planner_has_work(self->planner) ? driver_plan(self, order) : 0;
}

void driver_end_move(driver *self, uint32_t id, bool copied)
{
    driver_sprite *sprite = &self->sprites[id];
    ag_layout_spot kept = copied ? sprite->going : sprite->at;
    driver_retire(self, copied ? &sprite->at : &sprite->going);
    sprite->at = kept;
    sprite->going.block = 0;
    driver_pin(self, id, sprite->pinned);
}

void driver_commit(driver *self)
{
    for (uint32_t at = 0; at < self->moving_count; at++)
        if (self->sprites[self->moving[at]].going.block)
            driver_end_move(self, self->moving[at], true);
    self->moving_count = 0;
}

size_t driver_frame(driver *self, uint64_t budget)
{
    size_t moves = driver_plan_frame(self, budget);
    driver_commit(self);
    driver_next_frame(self);
    return moves;
}

uint64_t driver_compact(driver *self)
{
    uint64_t moves = self->moves;
    uint32_t last_frame = self->frame + 2000;
    for (self->next = AG_PLAN_AWAIT; self->next != AG_PLAN_DONE; driver_next_frame(self)) {
        while (self->next == AG_PLAN_AWAIT && self->retired_count)
            driver_next_frame(self);
        assert_true(self->frame < last_frame);
        driver_plan(self, (ag_plan_order){.most_moves = DRIVER_MOST_MOVES, .thorough = true});
        driver_commit(self);
    }
    while (self->retired_count)
        driver_next_frame(self);
    return self->moves - moves;
}
