#include "layout/tags/stages.h"

#include "layout/plan/listing.h"
#include "layout/plan/moves.h"

enum {
    MOST_TRIES = 2,       /* to gather one tag */
    MOST_IDLE_SLICES = 4, /* that run out on one source without a move */
    /* A page is thinned out once gathering has opened this part more, and two. */
    PART_OPENED = 8,
    PERCENT_AFTER_THINNING = 84,
    PAGES_THINNED_INTO = 16,
    /* Above how full the fills get: how full all pages are hoped to get. */
    PERCENT_HOPED_IN_FRAMES = 2,
    PERCENT_HOPED_IF_THOROUGH = 4,
};

bool ag_could_save_page(const ag_tags *tags, bool thorough)
{
    const ag_gathering *self = &tags->gathering;
    const ag_page_order *order = &self->index.layout->order;
    uint64_t in_use = order->area - order->drained_area;
    uint32_t hoped =
        self->percent_fills + (thorough ? PERCENT_HOPED_IF_THOROUGH : PERCENT_HOPED_IN_FRAMES);
    return in_use > self->index.page_area &&
           (in_use - self->index.page_area) * hoped >= order->staying * 100;
}

static ag_layout_page *choose_source(ag_tags *tags)
{
    ag_gathering *self = &tags->gathering;
    ag_layout *layout = self->index.layout;
    ag_sort_pages(layout);
    for (size_t i = ag_could_save_page(tags, tags->is_thorough) ? ag_pages_in_use(&layout->order)
                                                                : 0;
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

ag_gather_result ag_gather_scattered(ag_tags *tags)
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

ag_gather_result ag_save_pages(ag_tags *tags)
{
    return empty_sources(tags, choose_source, move_with_its_tag);
}
