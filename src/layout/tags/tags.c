/* The tags of a layout as its caller sees them, and where a tagged block is placed. */
#include "layout/tags.h"

#include "layout/place/choose.h"
#include "layout/tags/regroup.h"

enum { PAGES_OF_TAG_TRIED = 6, FIRST_PERCENT_FILLS = 90 };

ag_tags *ag_tags_create(ag_layout *layout, ag_page_supply supply)
{
    ag_tags *tags = ag_alloc_zeroed(ag_layout_heap(layout), sizeof *tags);
    if (!tags)
        return NULL;
    ag_gathering *gathering = &tags->gathering;
    ag_tag_index_init(&gathering->index, layout, (uint64_t)supply.width * supply.height);
    gathering->supply = supply;
    gathering->planning.layout = layout;
    gathering->percent_fills = FIRST_PERCENT_FILLS;
    layout->tags = tags;
    return tags;
}

void ag_tags_destroy(ag_tags *tags)
{
    if (!tags)
        return;
    ag_planning *planning = &tags->gathering.planning;
    ag_heap *heap = ag_layout_heap(planning->layout);
    planning->layout->tags = NULL;
    ag_tag_index_release(&tags->gathering.index);
    ag_free_regrouping_lists(tags);
    ag_free(heap, tags, sizeof *tags);
}

void ag_tags_set(ag_tags *tags, uint32_t owner, uint64_t tag)
{
    ag_tag_index *index = &tags->gathering.index;
    ag_tag_member *member = ag_tag_member_of(index, owner);
    if (member)
        ag_tag_leave(index, member);
    if (tag)
        ag_tag_join(index, owner, tag);
    index->layout->history.has_tags = index->root != NULL;
}

static bool place_only_on(ag_layout *layout, ag_layout_page *page, ag_search search,
                          ag_layout_spot *spot)
{
    ag_fit fit;
    search.only = page;
    if (!page || !ag_choose(layout, &search, &fit) || layout->out_of_memory ||
        !ag_occupy(layout, &fit, spot))
        return false;
    spot->rotated = spot->rect.width != (uint32_t)search.size.width;
    ag_demand_add(&layout->history.demand, search.size);
    return true;
}

bool ag_tags_place(ag_tags *tags, uint32_t owner, ag_rect size, bool may_rotate,
                   ag_layout_spot *spot)
{
    ag_layout *layout = tags->gathering.index.layout;
    const ag_tag_member *member = ag_tag_member_of(&tags->gathering.index, owner);
    if (!member || layout->bar.page || layout->shrink_goal)
        return false;
    ag_search search = {
        {(int)size.width, (int)size.height}, .may_rotate = may_rotate, .adding = true};
    const ag_layout_page *source = ag_named_page(&tags->gathering, tags->gathering.source);
    layout->out_of_memory = false;
    ag_sort_pages(layout);
    const ag_link *shares = &member->entry->shares, *link = shares->next;
    for (int tried = 0; link != shares && tried < PAGES_OF_TAG_TRIED; link = link->next, tried++) {
        ag_layout_page *page = ag_usable_page(layout, ag_tag_share_of(link)->page);
        if (page != source && place_only_on(layout, page, search, spot))
            return true;
    }
    /* The emptiest page is the likeliest to have room for the rest of the tag as well. */
    size_t count = ag_pages_in_use(&layout->order);
    count -= count && layout->order.pages[count - 1] == source;
    return count && place_only_on(layout, layout->order.pages[count - 1], search, spot);
}

void ag_tags_note_placed(ag_tags *tags, uint32_t owner, ag_layout_block block)
{
    ag_tag_member *member = ag_tag_member_of(&tags->gathering.index, owner);
    if (member && !member->share)
        ag_tag_locate(&tags->gathering.index, member, block, true);
}

void ag_tags_note_settled(ag_tags *tags, uint32_t owner, ag_layout_block block)
{
    ag_tag_index *index = &tags->gathering.index;
    ag_tag_member *member = ag_tag_member_of(index, owner);
    if (member)
        ag_tag_locate(index, member, block,
                      block && ag_block_state_of(&index->layout->store, block) == AG_PINNED);
}

const char *ag_tags_validate(const ag_tags *tags)
{
    return ag_tag_index_validate(&tags->gathering.index);
}
