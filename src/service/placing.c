/* Finding room for adds and updates, and deciding what becomes of those that find none. */
#include "service/service.h"

static ag_rect size_in_cells(const ag_atlas *atlas, const ag_item *item)
{
    return (ag_rect){0, 0, item->width / atlas->rules.cell_width,
                     item->height / atlas->rules.cell_height};
}

static ag_status add_page(ag_atlas *atlas)
{
    uint32_t index;
    ag_status status = ag_open_page(atlas, atlas->desc.page_width, atlas->desc.page_height, &index);
    if (status != AG_OK)
        return status;
    status = ag_announce_page(atlas, &atlas->owner.pages[index]);
    if (status != AG_OK)
        ag_close_page(atlas, &atlas->owner.pages[index]);
    return status;
}

static ag_status place_item(ag_atlas *atlas, ag_item *item)
{
    ag_owner *owner = &atlas->owner;
    ag_rect size = size_in_cells(atlas, item);
    bool may_rotate = item->flags & AG_SPRITE_MAY_ROTATE;
    ag_layout_spot spot;
    ag_status status = ag_layout_place(owner->layout, size.width, size.height, may_rotate, &spot);
    if (status == AG_FULL && !ag_has_flag(atlas, AG_ATLAS_ONE_GROWING_PAGE) &&
        owner->page_count < atlas->desc.max_pages) {
        status = add_page(atlas);
        if (status == AG_OK)
            status = ag_layout_place(owner->layout, size.width, size.height, may_rotate, &spot);
    }
    if (status == AG_OK) {
        item->spot = spot;
        owner->pages[spot.page].blocks++;
    }
    return status;
}

void ag_unplace(ag_atlas *atlas, ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        if (item->spot.block)
            ag_free_block(atlas, item->spot.page, item->spot.block);
        item->spot.block = 0;
    }
}

static ag_status place_request(ag_atlas *atlas, ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        ag_status status = item->width ? place_item(atlas, item) : AG_OK;
        if (status != AG_OK) {
            request->misfit = item;
            ag_unplace(atlas, request);
            return status;
        }
    }
    return AG_OK;
}

/* A group that has not fitted the empty atlas has nothing to wait for. */
static bool is_hopeless(const ag_atlas *atlas, const ag_request *request)
{
    return request->count > 1 && ag_measure_room(atlas).free == ag_cap_area(atlas) &&
           !ag_page_could_be_larger(atlas);
}

/* Requests share a job up to the size of one batch, so that none waits for another's copies.
 * Those without room go to `unplaced`. */
static void place_all(ag_atlas *atlas, ag_link *requests, ag_link *unplaced)
{
    ag_link placed;
    ag_list_init(&placed);
    size_t sprites = 0, bytes = 0;
    for (ag_request *request; (request = ag_request_in_stage(ag_list_pop(requests)));) {
        ag_status status = place_request(atlas, request);
        if (status == AG_FULL && (sprites || !is_hopeless(atlas, request))) {
            ag_list_move_to_end(unplaced, &request->in_stage);
            continue;
        }
        if (status != AG_OK) {
            ag_fail(atlas, request, status);
            continue;
        }
        if (!ag_batch_has_room(atlas, sprites, bytes, request->bytes)) {
            ag_launch_uploads(atlas, &placed);
            sprites = bytes = 0;
        }
        ag_list_move_to_end(&placed, &request->in_stage);
        sprites += request->count;
        bytes += request->bytes;
    }
    if (sprites)
        ag_launch_uploads(atlas, &placed);
}

void ag_ask_for_hole(ag_atlas *atlas, const ag_request *request, bool waiting)
{
    ag_rect size = size_in_cells(atlas, request->misfit);
    ag_layout_want(atlas->owner.layout, size.width, size.height, waiting);
    atlas->owner.growth.wants_hole = true;
}

static ag_status reason_for_no_room(const ag_atlas *atlas, uint64_t area)
{
    ag_room room = ag_measure_room(atlas);
    if (room.returning >= area || ag_page_could_be_larger(atlas))
        return AG_SPACE_HELD;
    if (room.free >= area)
        return AG_FRAGMENTED;
    return room.free + room.returning >= area ? AG_SPACE_HELD : AG_FULL;
}

static bool has_remove_behind(ag_request *request)
{
    AG_EACH_ITEM(item, request)
        for (const ag_item *later = item->later; later; later = later->later)
            if (ag_item_surely_removes(later))
                return true;
    return false;
}

/* Space that only a grace period keeps back is a moment away, so unless a flush is waiting, a
 * request gets one more try after that. */
static bool awaits_grace(ag_atlas *atlas, ag_request *request, ag_serial urgent)
{
    if (!atlas->threads || request->due <= urgent)
        return false;
    if (!request->patience.stamp && ag_measure_room(atlas).returning)
        request->patience = ag_await_space(atlas);
    return request->patience.stamp && !ag_space_is_back(atlas, &request->patience);
}

static void judge(ag_atlas *atlas, ag_request *request, ag_serial urgent)
{
    if (request->area > ag_cap_area(atlas)) {
        ag_fail(atlas, request, AG_FULL);
    } else if (request->waits_for_room && has_remove_behind(request)) {
        ag_fail(atlas, request, AG_SUPERSEDED);
    } else if ((!request->waits_for_room || request->delays_remove) &&
               !awaits_grace(atlas, request, urgent)) {
        ag_ask_for_hole(atlas, request, false);
        ag_fail(atlas, request, reason_for_no_room(atlas, request->area));
    }
}

static void judge_roomless(ag_atlas *atlas, ag_serial urgent)
{
    ag_link *roomless = &atlas->owner.roomless;
    uint64_t demand = 0;
    AG_EACH_LINK(link, roomless) {
        uint64_t area = ag_request_in_stage(link)->area;
        demand += area <= ag_cap_area(atlas) ? area : 0;
    }
    if (!ag_page_could_be_larger(atlas))
        ag_evict_for(atlas, demand);
    AG_EACH_LINK(link, roomless)
        judge(atlas, ag_request_in_stage(link), urgent);
}

static void sort_by_rank(ag_atlas *atlas, ag_link *requests)
{
    AG_EACH_LINK(link, requests) {
        ag_request *request = ag_request_in_stage(link);
        AG_EACH_ITEM(item, request) {
            ag_rect size = size_in_cells(atlas, item);
            uint64_t rank = item->width ? ag_layout_rank(size.width, size.height) : 0;
            request->rank = AG_MAX(request->rank, rank);
        }
    }
    ag_requests_sort(requests);
}

void ag_place_requests(ag_atlas *atlas, ag_serial urgent)
{
    ag_owner *owner = &atlas->owner;
    ag_link requests, unplaced;
    ag_list_init(&requests);
    ag_list_init(&unplaced);
    /* Those that have waited go first, or newcomers would take the holes made for them. */
    if (owner->room_changed || urgent)
        ag_list_append_all(&requests, &owner->roomless);
    sort_by_rank(atlas, &owner->placeable);
    ag_list_append_all(&requests, &owner->placeable);
    if (ag_page_is_changing(atlas))
        ag_list_append_all(&owner->outgrown, &requests);
    place_all(atlas, &requests, &unplaced);
    owner->room_changed = false;
    if (ag_list_is_empty(&unplaced))
        return;
    if (ag_page_can_grow(atlas)) {
        ag_list_append_all(&owner->outgrown, &unplaced);
    } else {
        ag_list_append_all(&owner->roomless, &unplaced);
        judge_roomless(atlas, urgent);
    }
}
