/* AG_ATLAS_ONE_GROWING_PAGE. The page changes size by a transfer: one ticket that moves every
 * sprite to a new page. It starts when no other job is out, and uploads wait until it is over, so
 * no snapshot ever shows two pages. */
#include "service/service.h"

/* A page that has just changed its size is likely to need it. */
enum { FRAMES_BEFORE_SHRINKING = 16 };
/* Draining holds uploads up, so each one that gets nowhere doubles the wait, this many times. */
enum { MOST_FUTILE_DRAINS = 10 };

static ag_rect smallest_size(const ag_atlas *atlas)
{
    const ag_atlas_desc *desc = &atlas->desc;
    uint32_t width = ag_round_up(desc->min_side, atlas->rules.cell_width);
    uint32_t height = ag_round_up(desc->min_side, atlas->rules.cell_height);
    return (ag_rect){0, 0, AG_MIN(width, desc->page_width), AG_MIN(height, desc->page_height)};
}

static bool is_largest(const ag_atlas *atlas, ag_rect size)
{
    return size.width == atlas->desc.page_width && size.height == atlas->desc.page_height;
}

/* Doubles the shorter side that still can. */
static ag_rect next_size(const ag_atlas *atlas, ag_rect size)
{
    const ag_atlas_desc *desc = &atlas->desc;
    if (size.width < desc->page_width &&
        (size.width <= size.height || size.height == desc->page_height))
        size.width = AG_MIN(2 * size.width, desc->page_width);
    else
        size.height = AG_MIN(2 * size.height, desc->page_height);
    return size;
}

static ag_rect present_size(const ag_atlas *atlas)
{
    const ag_owner *owner = &atlas->owner;
    if (!owner->growth.home)
        return (ag_rect){0};
    ag_page page = owner->pages[owner->growth.home - 1].page;
    return (ag_rect){0, 0, page.width, page.height};
}

bool ag_page_could_be_larger(const ag_atlas *atlas)
{
    return ag_has_flag(atlas, AG_ATLAS_ONE_GROWING_PAGE) && !is_largest(atlas, present_size(atlas));
}

bool ag_page_can_grow(const ag_atlas *atlas)
{
    return ag_page_could_be_larger(atlas) && atlas->owner.page_count < AG_GROWING_PAGES;
}

bool ag_page_is_changing(const ag_atlas *atlas)
{
    return atlas->owner.growth.destination || atlas->owner.growth.draining ||
           !ag_list_is_empty(&atlas->owner.outgrown);
}

void ag_end_transfer(ag_atlas *atlas, ag_status status)
{
    ag_owner *owner = &atlas->owner;
    ag_growth *growth = &owner->growth;
    uint32_t left_behind = status == AG_OK ? growth->home : growth->destination;
    if (left_behind)
        ag_layout_seal_page(owner->layout, left_behind - 1);
    if (status == AG_OK)
        growth->home = growth->destination;
    /* Those that asked for the page would only ask again. */
    else if (growth->for_requests)
        ag_fail_all(atlas, &owner->outgrown, status);
    growth->destination = 0;
    growth->frame = owner->frame;
    owner->page_emptied = owner->room_changed = true;
    ag_list_append_all(&owner->ready, &owner->outgrown);
}

/* AG_FULL if the sprites do not fit that size. Whatever the failure, no transfer has begun. */
static ag_status transfer(ag_atlas *atlas, ag_rect size)
{
    ag_owner *owner = &atlas->owner;
    uint32_t index;
    ag_status status = ag_open_page(atlas, size.width, size.height, &index);
    if (status != AG_OK)
        return status;
    ag_layout_plan plan = {0};
    if (owner->growth.home)
        status = ag_layout_plan_transfer(owner->layout, owner->growth.home - 1, index, &plan);
    if (status == AG_OK) {
        status = ag_announce_page(atlas, &owner->pages[index]);
        if (status != AG_OK)
            ag_take_back_plan(atlas, &plan);
    }
    if (status == AG_OK && plan.count)
        status = ag_launch_moves(atlas, &plan, AG_JOB_TRANSFER);
    if (status != AG_OK) {
        ag_close_page(atlas, &owner->pages[index]);
        return status;
    }
    owner->growth.destination = index + 1;
    if (!plan.count)
        ag_end_transfer(atlas, AG_OK);
    return AG_OK;
}

static bool suits_outgrown(const ag_atlas *atlas, ag_rect size)
{
    uint64_t area = ag_gate_get_areas(atlas->gate).live;
    AG_EACH_LINK(link, &atlas->owner.outgrown) {
        ag_request *request = ag_request_in_stage(link);
        area += request->area;
        AG_EACH_ITEM(item, request)
            if (!ag_size_fits(item->width, item->height, item->flags & AG_SPRITE_MAY_ROTATE,
                              size.width, size.height))
                return false;
    }
    return area <= ag_rect_area(size);
}

static void end_drain(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    ag_growth *growth = &owner->growth;
    growth->draining = false;
    if (!ag_device_is_lost(atlas) && ag_repack_page(atlas, false)) {
        growth->futile_drains = 0;
        return;
    }
    growth->futile_drains = AG_MIN(growth->futile_drains + 1, MOST_FUTILE_DRAINS);
    growth->frame = owner->frame;
    ag_list_append_all(&owner->ready, &owner->outgrown);
}

void ag_grow_page(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    if (owner->growth.draining && ag_list_is_empty(&owner->jobs))
        end_drain(atlas);
    if (ag_list_is_empty(&owner->outgrown) || !ag_list_is_empty(&owner->jobs))
        return;
    ag_rect size =
        owner->growth.home ? next_size(atlas, present_size(atlas)) : smallest_size(atlas);
    while (!is_largest(atlas, size) && !suits_outgrown(atlas, size))
        size = next_size(atlas, size);
    owner->growth.for_requests = true;
    ag_status status = transfer(atlas, size);
    if (status != AG_OK)
        ag_fail_all(atlas, &owner->outgrown, status);
}

/* The smallest size that holds the area, or else the present one. */
static ag_rect shrunk_size(const ag_atlas *atlas, uint64_t least_area)
{
    ag_rect size = smallest_size(atlas);
    while (ag_rect_area(size) < least_area && !ag_rect_equal(size, present_size(atlas)))
        size = next_size(atlas, size);
    return size;
}

bool ag_repack_page(ag_atlas *atlas, bool thorough)
{
    ag_owner *owner = &atlas->owner;
    ag_growth *growth = &owner->growth;
    uint64_t live = ag_gate_get_areas(atlas->gate).live, age = owner->frame - growth->frame;
    if (!growth->home || !live || live == growth->futile_area ||
        owner->page_count == AG_GROWING_PAGES || (!thorough && age < FRAMES_BEFORE_SHRINKING))
        return false;
    /* Unless it was asked for, a smaller page must leave room to grow into. A change that waits
     * for room would have it grow again at once. */
    ag_rect present = present_size(atlas), size = present;
    if (ag_list_is_empty(&owner->roomless))
        size = shrunk_size(atlas, thorough ? live : 3 * live);
    /* Where nothing can move within a page, a fresh one is the only way to make a hole. */
    bool needs_fresh_page =
        growth->wants_hole && atlas->outbox.backend.copy_mode == AG_COPY_BETWEEN_PAGES;
    if (!ag_list_is_empty(&owner->jobs)) {
        /* On a GPU, an upload in each frame is enough for the jobs never to end by themselves. */
        growth->draining = !thorough && (needs_fresh_page || !ag_rect_equal(size, present)) &&
                           age >= (uint64_t)FRAMES_BEFORE_SHRINKING << growth->futile_drains;
        return growth->draining;
    }
    growth->for_requests = false;
    for (; !ag_rect_equal(size, present); size = next_size(atlas, size)) {
        ag_status status = transfer(atlas, size);
        if (status != AG_FULL)
            return status == AG_OK;
        growth->futile_area = live;
    }
    if (!needs_fresh_page)
        return false;
    growth->wants_hole = false;
    growth->futile_area = live;
    return transfer(atlas, present) == AG_OK;
}
