#include "layout/tags/gather.h"

#include "layout/plan/moves.h"

enum {
    PERCENT_SURE_TO_FIT = 60,  /* of a page's free area */
    PERCENT_FREE_TO_FILL = 25, /* a fuller page does not become the fill */
    PERCENT_DENSE = 85,        /* a tag that has so much of a page stays on it */
    OWN_PAGES_TRIED = 4,
    FILLS_TRIED = 4,    /* for one block in one slice */
    PART_RETURNING = 8, /* of all pages, past which no more are opened without a wait */
    FILLS_IN_MEAN = 4,
    STEPS_OF_MEMBER = 8,
};

static uint64_t sure_room(const ag_layout_page *page)
{
    return page ? (uint64_t)(ag_page_area(page) - page->occupied) * PERCENT_SURE_TO_FIT / 100 : 0;
}

static void end_fill(ag_gathering *self)
{
    self->last_fill = self->fill.serial ? self->fill : self->last_fill;
    self->fill = (ag_page_name){0};
    self->may_use_last_fill = false;
}

static ag_gather_result open_fill(ag_gathering *self, uint64_t returning, ag_layout_page **page)
{
    ag_layout *layout = self->index.layout;
    /* A frame's plan leaves the last page to adds. */
    bool may_open = layout->order.count + !self->planning.order.thorough < layout->config.max_pages;
    uint64_t much = AG_MAX(layout->order.area / PART_RETURNING, self->index.page_area);
    if (!self->has_waited && returning > (may_open ? much : 0)) {
        self->has_waited = true;
        return AG_GATHER_WAITS;
    }
    uint32_t index;
    if (!may_open || !self->supply.open(self->supply.user, &index))
        return AG_GATHER_NO_ROOM;
    *page = layout->pages[index];
    return AG_GATHERED;
}

typedef struct fill_choice {
    ag_layout_page *roomiest;
    ag_layout_page *lasting; /* the roomiest of those that are empty or cannot be emptied */
    uint64_t returning;      /* area, on all pages */
} fill_choice;

static fill_choice find_fills(const ag_gathering *self, uint64_t area)
{
    ag_layout *layout = self->index.layout;
    const ag_layout_page *source = ag_named_page(self, self->source);
    uint64_t least = self->index.page_area * PERCENT_FREE_TO_FILL * PERCENT_SURE_TO_FIT / 10000;
    fill_choice found = {0};
    for (size_t i = 0; i < layout->order.count; i++) {
        ag_layout_page *page = layout->order.pages[i];
        found.returning += page->occupied - page->staying;
        if (page == source || ag_has_page_bit(self->filled, page) ||
            (page->occupied && sure_room(page) < AG_MAX(area, least)))
            continue;
        if (sure_room(page) > sure_room(found.roomiest))
            found.roomiest = page;
        if ((page->pinned_count || !page->occupied) && sure_room(page) > sure_room(found.lasting))
            found.lasting = page;
    }
    ag_count_steps(layout, layout->order.count);
    return found;
}

/* A page that has room for `area` saves opening one. But its own tags may yet leave it and take its
 * fullness with them, so while pages are being saved it is only the last resort. */
static ag_gather_result begin_fill(ag_gathering *self, uint64_t area)
{
    ag_tag_entry *entry = self->index.gathered;
    fill_choice found = find_fills(self, entry && entry->tries > 1 ? UINT64_MAX : area);
    ag_layout_page *best = self->source.serial ? found.lasting : found.roomiest;
    ag_gather_result result = best ? AG_GATHERED : open_fill(self, found.returning, &best);
    best = result == AG_GATHER_NO_ROOM ? found.roomiest : best;
    if (!best)
        return result;
    self->has_waited = false;
    self->fill = ag_name_page(best);
    self->fill_began_empty = !best->occupied;
    ag_set_page_bit(self->filled, best);
    ag_tag_share *share = entry ? ag_tag_share_on(&self->index, entry, best->index) : NULL;
    if (share) {
        share->is_leaving = false;
        ag_list_unlink(&share->in_entry);
        ag_list_insert_before(entry->shares.next, &share->in_entry);
    }
    return AG_GATHERED;
}

bool ag_move_to_page(ag_gathering *self, ag_layout_block block, ag_layout_page *page)
{
    ag_planning *planning = &self->planning;
    if (!page || page == ag_block_slab(&planning->layout->store, block)->page ||
        !ag_move_somewhere(planning, block, (ag_search){.only = page}))
        return false;
    const ag_layout_move *move = &planning->moves[planning->move_count - 1].move;
    ag_tag_member *member = ag_tag_member_of(&self->index, move->owner);
    if (member)
        ag_tag_locate(&self->index, member, move->to.block, false);
    return true;
}

/* A block that is on the fill already, or too large for an empty one, stays where it is. */
static ag_gather_result move_to_fill(ag_gathering *self, ag_layout_block block, uint64_t area)
{
    const ag_layout *layout = self->index.layout;
    for (int tried = 0;; tried++) {
        ag_layout_page *fill = ag_named_page(self, self->fill);
        if (ag_move_to_page(self, block, fill) ||
            ag_block_slab(&layout->store, block)->page == fill)
            return AG_GATHERED;
        if (layout->out_of_memory || tried == FILLS_TRIED)
            return AG_GATHER_SLICE_OVER;
        if (fill && !fill->occupied)
            return AG_GATHERED;
        if (fill && self->fill_began_empty) {
            uint32_t percent = (uint32_t)((uint64_t)fill->occupied * 100 / ag_page_area(fill));
            self->percent_fills =
                (self->percent_fills * (FILLS_IN_MEAN - 1) + percent + FILLS_IN_MEAN - 1) /
                FILLS_IN_MEAN;
        }
        end_fill(self);
        ag_gather_result result = begin_fill(self, area);
        if (result != AG_GATHERED)
            return result;
    }
}

bool ag_slice_has_room_for(const ag_gathering *self, ag_layout_block block)
{
    return ag_may_search(&self->planning) &&
           ag_budget_allows(&self->planning,
                            ag_inset_area(ag_block_place(&self->index.layout->store, block)));
}

ag_gather_result ag_move_untagged(ag_gathering *self, ag_layout_block block)
{
    ag_layout *layout = self->index.layout;
    ag_site from = ag_block_site(&layout->store, block);
    if (!ag_slice_has_room_for(self, block))
        return AG_GATHER_SLICE_OVER;
    ag_sort_pages(layout);
    if (ag_move_somewhere(&self->planning, block,
                          (ag_search){.skip_drained = true, .except = from.page}))
        return AG_GATHERED;
    return move_to_fill(self, block, ag_inset_area(from.place));
}

static bool is_well_filled(const ag_gathering *self, uint32_t index)
{
    const ag_layout_page *page = ag_usable_page(self->index.layout, index);
    return page && ag_is_well_filled(self, page);
}

/* Those that leave go to the end of the list. Returns on how many pages the tag will then be, if
 * the fill takes them all. */
static uint32_t choose_leaving_shares(ag_gathering *self, ag_tag_entry *entry, bool spares_full)
{
    const ag_layout_page *source = ag_named_page(self, self->source);
    const ag_layout_page *fill = ag_named_page(self, self->fill);
    uint32_t pages = 1;
    ag_link leaving;
    ag_list_init(&leaving);
    self->area_left = 0;
    AG_EACH_LINK(link, &entry->shares) {
        ag_tag_share *share = ag_tag_share_of(link);
        bool is_on_fill = fill && share->page == fill->index;
        bool stays = share->held || is_on_fill ||
                     (uint64_t)share->area * 100 >= self->index.page_area * PERCENT_DENSE ||
                     (spares_full && is_well_filled(self, share->page));
        share->is_leaving = !stays || (source && share->page == source->index);
        share->to_visit = share->count;
        pages += !share->is_leaving && !is_on_fill;
        if (share->is_leaving) {
            self->area_left += share->area;
            ag_list_move_to_end(&leaving, link);
        }
    }
    ag_list_append_all(&entry->shares, &leaving);
    ag_count_steps(self->index.layout, entry->pages);
    return pages;
}

/* After the fill, for what is leaving. */
static uint32_t further_fills(const ag_gathering *self)
{
    uint64_t room = sure_room(ag_named_page(self, self->fill));
    uint64_t usual = AG_MAX(self->index.page_area * self->percent_fills / 100, 1);
    uint32_t count =
        (uint32_t)((self->area_left - AG_MIN(self->area_left, room) + usual - 1) / usual);
    return count - (count && !ag_named_page(self, self->fill));
}

void ag_begin_gathering(ag_gathering *self, ag_tag_entry *entry)
{
    const ag_layout_page *fill = ag_named_page(self, self->fill);
    uint32_t allowed = ag_tag_allowed_pages(&self->index, entry);
    uint32_t pages = choose_leaving_shares(self, entry, entry->tries < 2);
    if (pages + further_fills(self) > allowed)
        pages = choose_leaving_shares(self, entry, false);
    self->index.gathered = entry;
    self->batch_count = 0;
    self->may_use_last_fill = !further_fills(self) && pages < allowed;
    if (further_fills(self) && pages + further_fills(self) > allowed && fill && fill->occupied)
        end_fill(self);
}

static void add_to_gathered_batch(ag_gathering *self, const ag_tag_member *member)
{
    const ag_store *store = &self->index.layout->store;
    ag_size size = ag_inset_size(ag_block_place(store, member->block));
    uint64_t item = ag_layout_rank((uint32_t)size.width, (uint32_t)size.height) << AG_OWNER_BITS |
                    member->owner;
    size_t at = self->batch_count++;
    for (; at && self->batch[at - 1] > item; at--)
        self->batch[at] = self->batch[at - 1];
    self->batch[at] = item;
}

static bool member_may_move(const ag_layout *layout, const ag_tag_member *member)
{
    return member->share && member->share->is_leaving &&
           ag_block_find_slab(&layout->store, member->block) &&
           ag_is_free_to_move(layout, member->block) &&
           ag_block_owner(&layout->store, member->block) == member->owner;
}

/* Returns false if every member has been visited. */
static bool list_next_members(ag_gathering *self, const ag_tag_entry *entry)
{
    ag_layout *layout = self->index.layout;
    size_t visited = 0;
    AG_EACH_LINK(link, &entry->shares) {
        ag_tag_share *share = ag_tag_share_of(link);
        share->to_visit = share->is_leaving ? AG_MIN(share->to_visit, share->count) : 0;
        for (; share->to_visit && visited < AG_GATHERED_AT_A_TIME; share->to_visit--, visited++) {
            ag_tag_member *member = AG_CONTAINER(share->members.next, ag_tag_member, in_share);
            ag_list_move_to_end(&share->members, &member->in_share);
            if (member_may_move(layout, member))
                add_to_gathered_batch(self, member);
        }
    }
    ag_count_steps(layout, entry->pages + STEPS_OF_MEMBER * visited);
    return visited;
}

static bool move_to_own_page(ag_gathering *self, const ag_tag_member *member)
{
    const ag_link *shares = &member->entry->shares, *link = shares->next;
    for (int tried = 0; link != shares && tried < OWN_PAGES_TRIED; link = link->next, tried++) {
        const ag_tag_share *share = ag_tag_share_of(link);
        ag_layout_page *page = ag_usable_page(self->index.layout, share->page);
        if (!share->is_leaving && page != ag_named_page(self, self->fill) &&
            ag_move_to_page(self, member->block, page))
            return true;
    }
    return false;
}

static ag_gather_result move_member(ag_gathering *self, ag_tag_member *member)
{
    if (!ag_slice_has_room_for(self, member->block))
        return AG_GATHER_SLICE_OVER;
    ag_layout_page *last_fill =
        self->may_use_last_fill ? ag_named_page(self, self->last_fill) : NULL;
    ag_gather_result result = AG_GATHERED;
    if (!move_to_own_page(self, member) && !ag_move_to_page(self, member->block, last_fill))
        result = move_to_fill(self, member->block, self->area_left);
    if (result == AG_GATHERED)
        self->area_left -= AG_MIN(self->area_left, member->area);
    return result;
}

ag_gather_result ag_go_on_gathering(ag_gathering *self)
{
    ag_tag_index *index = &self->index;
    for (ag_tag_entry *entry; (entry = index->gathered);) {
        if (!ag_has_steps_left(&self->planning))
            return AG_GATHER_SLICE_OVER;
        if (!self->batch_count) {
            index->gathered = list_next_members(self, entry) ? entry : NULL;
            continue;
        }
        uint32_t owner = self->batch[self->batch_count - 1] % (1U << AG_OWNER_BITS);
        ag_tag_member *member = ag_tag_member_of(index, owner);
        if (member && member->entry == entry && member_may_move(index->layout, member)) {
            ag_gather_result result = move_member(self, member);
            if (result != AG_GATHERED)
                return result;
        }
        self->batch_count--;
    }
    return AG_GATHERED;
}
