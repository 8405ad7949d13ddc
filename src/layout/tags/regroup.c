#include "layout/tags/regroup.h"

#include "layout/plan/listing.h"
#include "layout/plan/moves.h"

#include <string.h>

enum {
    MOST_PASSES = 4,
    MOST_IDLE_SLICES = 4, /* that run out on one source without a move */
    LATE_TAGS = 64,       /* that a pass gathers beyond those it began with */
    MOST_TRIES = 2,       /* to gather one tag */
    TICKS_OF_WAIT = 6,
    MOST_TICKS_IN_FLIGHT = 256,
    /* A page is thinned out once gathering has opened this part more, and two. */
    PART_OPENED = 8,
    PERCENT_AFTER_THINNING = 84,
    PAGES_THINNED_INTO = 16,
    CALM_TICKS = 16,        /* after so many without a change, moves need not be paid for */
    CHANGE_FOR_MOVE = 2,    /* in areas */
    PART_TO_SAVE_AGAIN = 8, /* of a page, that must change between two tries to save one */
    /* Beside how full the fills get: how full all pages are hoped to get. */
    PERCENT_HOPED_IN_FRAMES = 2,
    PERCENT_HOPED_IF_THOROUGH = 4,
};

static uint64_t changes_so_far(const ag_tags *tags)
{
    const ag_tag_index *index = &tags->gathering.index;
    const ag_demand *demand = &index->layout->history.demand;
    return demand->changed + demand->added + demand->removed + index->releases;
}

static bool could_save_page(const ag_tags *tags, bool thorough)
{
    const ag_gathering *self = &tags->gathering;
    const ag_page_order *order = &self->index.layout->order;
    uint64_t in_use = order->area - order->drained_area;
    uint32_t hoped =
        self->percent_fills + (thorough ? PERCENT_HOPED_IF_THOROUGH : PERCENT_HOPED_IN_FRAMES);
    return in_use > self->index.page_area &&
           (in_use - self->index.page_area) * hoped >= order->staying * 100;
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
            ag_leaves_pages_to_regrouping(layout) && could_save_page(tags, false));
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

static ag_layout_page *choose_source(ag_tags *tags)
{
    ag_gathering *self = &tags->gathering;
    ag_layout *layout = self->index.layout;
    ag_sort_pages(layout);
    for (size_t i = could_save_page(tags, tags->is_thorough) ? ag_pages_in_use(&layout->order) : 0;
         i--;) {
        ag_layout_page *page = layout->order.pages[i];
        ag_count_steps(layout, 1);
        if (!page->pinned_count && page != ag_named_page(self, self->fill) &&
            page != ag_named_page(self, self->last_fill) && !ag_has_page_bit(tags->emptied, page) &&
            ag_page_area(page) == self->index.page_area && !ag_is_well_filled(self, page))
            return page;
    }
    return NULL;
}

static bool takes_thinned_blocks(const ag_tags *tags, const ag_layout_page *page)
{
    return page->staying && !ag_has_page_bit(tags->gathering.filled, page) &&
           !ag_has_page_bit(tags->emptied, page);
}

static ag_layout_page *choose_page_to_thin(ag_tags *tags)
{
    ag_layout *layout = tags->gathering.index.layout;
    ag_sort_pages(layout);
    /* The atlas may have grown since the stage began. */
    uint64_t needed =
        layout->order.staying * 100 / PERCENT_AFTER_THINNING / tags->gathering.index.page_area;
    uint64_t usual = AG_MAX(tags->pages_before, needed), most = usual + usual / PART_OPENED + 2;
    if (ag_pages_in_use(&layout->order) < AG_MIN(most, layout->config.max_pages - 2))
        return NULL;
    ag_layout_page *emptiest = NULL;
    uint64_t area = 0, occupied = 0;
    for (size_t i = 0; i < layout->order.count; i++) {
        ag_layout_page *page = layout->order.pages[i];
        if (!takes_thinned_blocks(tags, page))
            continue;
        area += ag_page_area(page);
        occupied += page->occupied;
        emptiest = page->pinned_count ? emptiest : page;
    }
    ag_count_steps(layout, layout->order.count);
    return emptiest && occupied * 100 <= (area - ag_page_area(emptiest)) * PERCENT_AFTER_THINNING
               ? emptiest
               : NULL;
}

static ag_gather_result move_regardless_of_tag(ag_tags *tags, ag_layout_block block)
{
    ag_gathering *self = &tags->gathering;
    const ag_page_order *order = &self->index.layout->order;
    if (!ag_slice_has_room_for(self, block))
        return AG_GATHER_SLICE_OVER;
    size_t scattered = self->index.scattered_count;
    for (size_t i = 0, tried = 0; i < order->count && tried < PAGES_THINNED_INTO; i++) {
        ag_layout_page *page = order->pages[tags->next_thinned_into % order->count];
        tried += takes_thinned_blocks(tags, page);
        if (takes_thinned_blocks(tags, page) && ag_move_to_page(self, block, page))
            break;
        tags->next_thinned_into++;
        ag_count_steps(self->index.layout, 1);
    }
    tags->tags_left += self->index.scattered_count > scattered;
    return AG_GATHERED;
}

static ag_gather_result move_with_its_tag(ag_tags *tags, ag_layout_block block)
{
    ag_gathering *self = &tags->gathering;
    const ag_store *store = &self->index.layout->store;
    ag_tag_member *member = ag_tag_member_of(&self->index, ag_block_owner(store, block));
    if (!member || member->block != block)
        return ag_move_untagged(self, block);
    /* It will be gathered in the next pass. */
    if (!ag_list_is_empty(&member->entry->scattered) && !member->entry->tolerated)
        return move_regardless_of_tag(tags, block);
    if (!ag_may_search(&self->planning))
        return AG_GATHER_SLICE_OVER;
    ag_begin_gathering(self, member->entry);
    return ag_go_on_gathering(self);
}

typedef ag_gather_result block_mover(ag_tags *tags, ag_layout_block block);

/* It is done with once a listing has had all of it, or has led to no move. */
static ag_gather_result empty_source(ag_tags *tags, ag_layout_page *page, block_mover *move)
{
    ag_planning *planning = &tags->gathering.planning;
    ag_listing listing = ag_list_movable(planning, (ag_site){page, page->whole}, AG_LARGEST_FIRST,
                                         &page->next_listed);
    size_t moves = planning->move_count;
    ag_gather_result result = AG_GATHERED;
    for (size_t i = listing.first; i < listing.end && result == AG_GATHERED; i++)
        if (ag_is_free_to_move(planning->layout, ag_listed(planning, i)))
            result = move(tags, ag_listed(planning, i));
    ag_end_listing(planning, &listing);
    bool is_stuck = !planning->move_count && result == AG_GATHER_SLICE_OVER &&
                    tags->idle_slices++ >= MOST_IDLE_SLICES;
    if (is_stuck ||
        (result == AG_GATHERED && (listing.is_complete || planning->move_count == moves))) {
        tags->gathering.source = (ag_page_name){0};
        tags->gathering.has_waited = false;
        tags->idle_slices = 0;
    }
    return result;
}

static ag_gather_result empty_sources(ag_tags *tags, ag_layout_page *(*choose)(ag_tags *),
                                      block_mover *move)
{
    ag_gathering *self = &tags->gathering;
    ag_gather_result result = ag_go_on_gathering(self);
    while (result == AG_GATHERED) {
        if (!ag_may_search(&self->planning))
            return AG_GATHER_SLICE_OVER;
        ag_layout_page *page = ag_named_page(self, self->source);
        page = page ? page : choose(tags);
        self->source = page ? ag_name_page(page) : (ag_page_name){0};
        if (!page)
            break;
        ag_set_page_bit(tags->emptied, page);
        result = empty_source(tags, page, move);
    }
    return result;
}

/* Tags that are on every page leave none empty until the last has gone, which would double the
 * pages. So those that are still to be gathered make do with fewer meanwhile. */
static ag_gather_result thin_out_pages(ag_tags *tags)
{
    size_t moves = tags->gathering.planning.move_count;
    ag_gather_result result = empty_sources(tags, choose_page_to_thin, move_regardless_of_tag);
    tags->has_thinned |= tags->gathering.planning.move_count > moves;
    if (result != AG_GATHERED || !tags->has_thinned)
        return result;
    tags->has_thinned = false;
    return AG_GATHER_WAITS;
}

static ag_gather_result gather_scattered(ag_tags *tags)
{
    ag_gathering *self = &tags->gathering;
    ag_tag_index *index = &self->index;
    for (;; tags->tags_left--) {
        ag_gather_result result = ag_go_on_gathering(self);
        if (result == AG_GATHER_NO_ROOM && choose_page_to_thin(tags)) {
            index->gathered->tries = index->gathered->last_try = 0;
            index->gathered = NULL;
            tags->tags_left += 2;
            continue;
        }
        if (result != AG_GATHERED || !tags->tags_left || ag_list_is_empty(&index->scattered))
            return result;
        if (!ag_may_search(&self->planning))
            return AG_GATHER_SLICE_OVER;
        result = thin_out_pages(tags);
        if (result != AG_GATHERED || ag_list_is_empty(&index->scattered))
            return result;
        ag_tag_entry *entry = AG_CONTAINER(index->scattered.next, ag_tag_entry, scattered);
        ag_count_steps(index->layout, AG_STEPS_OF_BLOCK);
        /* Its moves have yet to land, so another try has to wait for the next pass. */
        if (entry->last_try == tags->stages) {
            ag_tag_review(index, entry);
            continue;
        }
        entry->last_try = tags->stages;
        if (entry->tries++ < MOST_TRIES) {
            entry->tolerated = 0;
            ag_begin_gathering(self, entry);
        } else {
            entry->tolerated = entry->pages;
            entry->tries = 0;
        }
        ag_tag_review(index, entry);
    }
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
    ag_gather_result result =
        gathers ? gather_scattered(tags) : empty_sources(tags, choose_source, move_with_its_tag);
    if (result == AG_GATHER_SLICE_OVER)
        return AG_PLAN_MORE;
    if (result != AG_GATHER_WAITS) {
        begin_regrouping_stage(tags, tags->stage + 1);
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
    *plan = (ag_layout_plan){.moves = tags->moves,
                             .count = planning->move_count,
                             .next = order.thorough ? next : AG_PLAN_DONE};
    return AG_OK;
}
