#include "layout/tags/regroup.h"

#include "layout/plan/moves.h"
#include "layout/tags/stages.h"

#include <string.h>

enum {
    /* Saving pages can scatter a tag, so the last passes only gather. */
    MOST_SAVING_PASSES = 4,
    MOST_PASSES = 7,
    LATE_TAGS = 64, /* that a pass gathers beyond those it began with */
    TICKS_OF_WAIT = 6,
    MOST_TICKS_IN_FLIGHT = 256,
    CALM_TICKS = 16,        /* after so many without a change, moves need not be paid for */
    CHANGE_FOR_MOVE = 2,    /* in areas */
    PART_TO_SAVE_AGAIN = 8, /* of a page, that must change between two tries to save one */
};

static uint64_t changes_so_far(const ag_tags *tags)
{
    const ag_tag_index *index = &tags->gathering.index;
    const ag_demand *demand = &index->layout->history.demand;
    return demand->changed + demand->added + demand->removed + index->releases;
}

static bool wait_is_over(const ag_tags *tags)
{
    const ag_layout *layout = tags->gathering.index.layout;
    bool is_in_flight = ag_block_find_slab(&layout->store, tags->last_destination) &&
                        ag_block_state_of(&layout->store, tags->last_destination) == AG_ARRIVING;
    return !tags->waits || layout->history.ticks - tags->waits_since >=
                               (is_in_flight ? MOST_TICKS_IN_FLIGHT : TICKS_OF_WAIT);
}

bool ag_regrouping_has_turn(const ag_tags *tags, bool thorough)
{
    const ag_tag_index *index = &tags->gathering.index;
    const ag_layout *layout = index->layout;
    uint64_t changes = changes_so_far(tags);
    if (!index->root || (layout->order.count < 2 && !tags->stage))
        return false;
    /* At the cap an ordinary compaction has to make room first. */
    if (thorough)
        return (tags->stage && tags->is_thorough) || !ag_at_cap(layout) ||
               tags->compacted_at == changes;
    if (layout->history.demand.waiting_count || layout->crowded)
        return false;
    if (tags->stage)
        return wait_is_over(tags);
    if (changes == tags->regrouped_at ||
        (changes < tags->paid_at && layout->history.demand.calm_ticks < CALM_TICKS))
        return false;
    return !ag_list_is_empty(&index->scattered) ||
           (changes - tags->regrouped_at >= index->page_area / PART_TO_SAVE_AGAIN &&
            ag_leaves_pages_to_regrouping(layout) && ag_could_save_page(tags, false));
}

static void begin_regrouping_stage(ag_tags *tags, ag_regrouping_stage stage)
{
    ag_gathering *self = &tags->gathering;
    ag_sort_pages(self->index.layout);
    if (stage != AG_PASS_OVER)
        tags->pages_before = ag_pages_in_use(&self->index.layout->order);
    tags->stage = stage;
    tags->stages++;
    tags->tags_left = self->index.scattered_count + LATE_TAGS;
    self->index.gathered = NULL;
    self->source = self->fill = self->last_fill = (ag_page_name){0};
    self->has_waited = false;
    memset(self->filled, 0, sizeof self->filled);
    memset(tags->emptied, 0, sizeof tags->emptied);
}

static void begin_regrouping(ag_tags *tags, bool thorough)
{
    tags->is_thorough = thorough;
    tags->passes = 0;
    if (thorough)
        ag_list_append_all(&tags->gathering.index.scattered, &tags->gathering.index.tolerated);
    tags->regrouped_at = changes_so_far(tags);
    tags->gathering.index.layout->windows.count = 0;
    begin_regrouping_stage(tags, AG_GATHERING_TAGS);
}

static void end_pass(ag_tags *tags)
{
    const ag_tag_index *index = &tags->gathering.index;
    bool has_saved = ag_pages_in_use(&index->layout->order) < tags->pages_before;
    /* Frames that go on changing have to pay for each pass. */
    bool may_go_on = tags->is_thorough || tags->regrouped_at == changes_so_far(tags);
    bool again = may_go_on && ++tags->passes < MOST_PASSES &&
                 (has_saved || !ag_list_is_empty(&index->scattered));
    begin_regrouping_stage(tags, again ? AG_GATHERING_TAGS : AG_NOT_REGROUPING);
    if (!again && tags->is_thorough)
        tags->compacted_at = tags->regrouped_at;
}

/* Each stage starts once the moves before it have landed. */
static ag_plan_next run_regrouping(ag_tags *tags)
{
    if (tags->stage == AG_PASS_OVER)
        end_pass(tags);
    if (!tags->stage)
        return AG_PLAN_DONE;
    bool gathers = tags->stage == AG_GATHERING_TAGS;
    ag_gather_result result = gathers ? ag_gather_scattered(tags) : ag_save_pages(tags);
    if (result == AG_GATHER_SLICE_OVER)
        return AG_PLAN_MORE;
    if (result != AG_GATHER_WAITS) {
        begin_regrouping_stage(tags,
                               tags->passes < MOST_SAVING_PASSES ? tags->stage + 1 : AG_PASS_OVER);
    }
    return AG_PLAN_AWAIT;
}

static void take_back_regrouping(ag_tags *tags)
{
    ag_gathering *self = &tags->gathering;
    for (size_t i = 0; i < self->planning.move_count; i++) {
        const ag_layout_move *move = &self->planning.moves[i].move;
        ag_tag_member *member = ag_tag_member_of(&self->index, move->owner);
        if (member)
            ag_tag_locate(&self->index, member, move->from, false);
    }
    ag_keep_moves(&self->planning, 0);
    begin_regrouping_stage(tags, AG_NOT_REGROUPING);
    tags->regrouped_at = 0;
}

void ag_free_regrouping_lists(ag_tags *tags)
{
    ag_planning *planning = &tags->gathering.planning;
    ag_heap *heap = ag_layout_heap(planning->layout);
    ag_free(heap, planning->moves, planning->move_capacity * sizeof *planning->moves);
    ag_free(heap, planning->listed, planning->listed_capacity * sizeof *planning->listed);
    ag_free(heap, tags->moves, tags->move_capacity * sizeof *tags->moves);
    *planning = (ag_planning){.layout = planning->layout};
    tags->moves = NULL;
    tags->move_capacity = 0;
}

ag_status ag_plan_regrouping(ag_tags *tags, ag_plan_order order, ag_layout_plan *plan)
{
    ag_planning *planning = &tags->gathering.planning;
    ag_layout *layout = planning->layout;
    int64_t budget = (int64_t)AG_MIN(order.thorough ? UINT64_MAX : order.budget, INT64_MAX / 2);
    *plan = (ag_layout_plan){.moves = tags->moves};
    if (order.thorough && tags->compacted_at == changes_so_far(tags))
        return AG_OK;
    if (!tags->stage || tags->is_thorough != order.thorough)
        begin_regrouping(tags, order.thorough);
    planning->order = order;
    planning->area_left = budget;
    planning->last_step = layout->store.work.steps + AG_STEPS_OF_SLICE;
    planning->move_count = 0;
    layout->store.lag_credit += order.thorough ? AG_STEPS_OF_SLICE : 0;
    layout->out_of_memory = false;
    ag_sort_pages(layout);
    ag_plan_next next = run_regrouping(tags);
    if (layout->out_of_memory ||
        !AG_GROW(ag_layout_heap(layout), tags->moves, tags->move_capacity, planning->move_count)) {
        take_back_regrouping(tags);
        return AG_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < planning->move_count; i++)
        tags->moves[i] = planning->moves[i].move;
    if (planning->move_count)
        tags->last_destination = tags->moves[planning->move_count - 1].to.block;
    tags->waits = next == AG_PLAN_AWAIT;
    tags->waits_since = layout->history.ticks;
    if (!order.thorough)
        tags->paid_at = AG_MIN(AG_MAX(tags->paid_at, tags->regrouped_at) +
                                   CHANGE_FOR_MOVE * (uint64_t)(budget - planning->area_left),
                               changes_so_far(tags) + CHANGE_FOR_MOVE * layout->order.area);
    if (!tags->stage)
        ag_free_regrouping_lists(tags);
    *plan = (ag_layout_plan){.moves = tags->moves,
                             .count = planning->move_count,
                             .next = order.thorough ? next : AG_PLAN_DONE};
    return AG_OK;
}
