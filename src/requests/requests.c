#include "requests/requests.h"

#include "base/assert.h"
#include "base/geometry.h"

#define TO(state) (1U << (state))
#define WAITS (TO(AG_WAITS_FOR_READERS) | TO(AG_WAITS_FOR_ROOM) | TO(AG_WAITS_FOR_PAGE))

static const uint32_t may_follow[AG_REQUEST_STATES] = {
    [AG_SUBMITTED] = TO(AG_BLOCKED) | TO(AG_READY),
    /* A patch may go up along with the one before it. */
    [AG_BLOCKED] = TO(AG_READY) | TO(AG_UPLOADING) | TO(AG_FINISHED),
    [AG_READY] = TO(AG_REMOVING) | TO(AG_COMPACTING) | TO(AG_WAITS_FOR_PIXELS) | TO(AG_PLACING) |
                 TO(AG_FINISHED),
    [AG_REMOVING] = TO(AG_FINISHED),
    [AG_COMPACTING] = TO(AG_FINISHED),
    [AG_PLACING] = WAITS | TO(AG_UPLOADING) | TO(AG_FINISHED),
    [AG_WAITS_FOR_READERS] = TO(AG_PLACING) | TO(AG_FINISHED),
    [AG_WAITS_FOR_ROOM] =
        TO(AG_WAITS_FOR_ROOM) | TO(AG_PLACING) | TO(AG_UPLOADING) | TO(AG_FINISHED),
    [AG_WAITS_FOR_PIXELS] = TO(AG_PLACING) | TO(AG_FINISHED),
    [AG_WAITS_FOR_PAGE] = TO(AG_PLACING) | TO(AG_FINISHED),
    [AG_UPLOADING] = TO(AG_SETTLING),
    [AG_SETTLING] = TO(AG_FINISHED),
    [AG_FINISHED] = 0,
};

void ag_requests_init(ag_requests *requests, ag_heap *heap)
{
    for (size_t state = 0; state < AG_REQUEST_STATES; state++)
        ag_list_init(&requests->in_state[state]);
    ag_list_init(&requests->open);
    ag_order_init(&requests->order, heap);
    requests->next_concluded = &requests->first_concluded;
}

void ag_requests_release(ag_requests *requests)
{
    for (size_t state = 0; state < AG_REQUEST_STATES; state++) {
        AG_EACH_LINK(link, &requests->in_state[state]) {
            ag_request *request = ag_request_of(link);
            ag_request_return_pixels(request);
            ag_free(requests->order.heap, request, request->size);
        }
    }
    ag_order_release(&requests->order);
}

void ag_requests_set_state(ag_requests *requests, ag_request *request, ag_request_state next)
{
    AG_ASSERT(may_follow[request->state] & TO(next));
    requests->area[request->state] -= request->area;
    requests->area[next] += request->area;
    request->state = next;
    if (requests->bookmark == &request->in_state)
        requests->bookmark = request->in_state.next;
    ag_list_move_to_end(&requests->in_state[next], &request->in_state);
}

void ag_requests_move_all(ag_requests *requests, ag_request_state from, ag_request_state to)
{
    AG_EACH_LINK(link, &requests->in_state[from])
        ag_requests_set_state(requests, ag_request_of(link), to);
}

void ag_requests_add_area(ag_requests *requests, ag_request *request, uint64_t area)
{
    request->area += area;
    requests->area[request->state] += area;
}

static bool is_lone_update(const ag_item *item)
{
    return item->kind == AG_ITEM_UPDATE && item->request->count == 1;
}

/* A group is never replaced, since its other changes would be lost. Nor does one with pixels
 * replace an update, since it could fail. */
ag_request *ag_requests_superseded_by(const ag_requests *requests, const ag_item *item)
{
    if (!is_lone_update(item) && !ag_item_surely_removes(item))
        return NULL;
    const ag_item *last = ag_order_last(&requests->order, item->sprite);
    if (!last || !is_lone_update(last) || last->request->state == AG_UPLOADING)
        return NULL;
    bool both_count =
        item->kind == AG_ITEM_UPDATE && (ag_item_patches(item) || ag_item_patches(last));
    return both_count ? NULL : last->request;
}

/* Nothing that a remove waits behind may go on waiting for room: that room may be what the remove
 * would free. Each request is marked once, so this takes constant time on average. */
static void mark_what_delays(ag_requests *requests, ag_request *remover)
{
    for (ag_request *request = remover; request; request = request->next_delaying) {
        AG_EACH_ITEM(item, request) {
            ag_request *ahead = item->earlier ? item->earlier->request : NULL;
            if (ahead && ahead->state == AG_WAITS_FOR_ROOM)
                ag_requests_set_state(requests, ahead, AG_PLACING);
            if (!ahead || ahead->delays_remove)
                continue;
            ahead->delays_remove = true;
            ahead->next_delaying = request->next_delaying;
            request->next_delaying = ahead;
        }
    }
}

void ag_requests_admit(ag_requests *requests, ag_request *request)
{
    ag_list_insert_before(&requests->open, &request->by_serial);
    requests->area[AG_SUBMITTED] += request->area;
    bool removes = request->leaves_no_owner;
    AG_EACH_ITEM(item, request) {
        if (item->kind == AG_ITEM_NOTHING)
            continue;
        ag_order_append(&requests->order, item);
        request->blockers += item->earlier != NULL;
        removes |= item->kind == AG_ITEM_REMOVE;
    }
    if (removes && request->blockers)
        mark_what_delays(requests, request);
    ag_requests_set_state(requests, request, request->blockers ? AG_BLOCKED : AG_READY);
}

void ag_requests_conclude(ag_requests *requests, ag_request *request, ag_status status)
{
    request->status = status;
    ag_list_unlink(&request->by_serial);
    *requests->next_concluded = request;
    requests->next_concluded = &request->next_concluded;
    AG_EACH_ITEM(item, request) {
        ag_item *first = ag_order_remove(&requests->order, item);
        if (first && --first->request->blockers == 0 && first->request->state == AG_BLOCKED)
            ag_requests_set_state(requests, first->request, AG_READY);
    }
    ag_requests_set_state(requests, request,
                          request->state == AG_UPLOADING ? AG_SETTLING : AG_FINISHED);
}

ag_request *ag_requests_take_concluded(ag_requests *requests)
{
    ag_request *first = requests->first_concluded;
    requests->first_concluded = NULL;
    requests->next_concluded = &requests->first_concluded;
    return first;
}

void ag_requests_take_finished(ag_requests *requests, ag_link *finished)
{
    ag_list_init(finished);
    ag_list_append_all(finished, &requests->in_state[AG_FINISHED]);
    requests->area[AG_FINISHED] = 0;
}

static const char *validate_request(const ag_request *request)
{
    bool has_outcome = request->state >= AG_SETTLING;
    AG_VERIFY(has_outcome == ag_list_is_empty(&request->by_serial));
    AG_VERIFY(request->due <= request->serial);
    uint32_t blockers = 0;
    for (const ag_item *item = request->items; item < request->items + request->count; item++) {
        AG_VERIFY(item->request == request);
        AG_VERIFY(!has_outcome || (!item->earlier && !item->later));
        blockers += item->earlier != NULL;
    }
    AG_VERIFY(has_outcome || blockers == request->blockers);
    AG_VERIFY((request->state == AG_BLOCKED) == (blockers > 0) ||
              (request->state == AG_UPLOADING && request->patches && request->count == 1));
    AG_VERIFY((request->state == AG_COMPACTING) == (!request->count && !has_outcome));
    AG_VERIFY(request->state != AG_WAITS_FOR_ROOM || request->last_try.misfit);
    return NULL;
}

const char *ag_requests_validate(const ag_requests *requests)
{
    for (ag_request_state state = 0; state < AG_REQUEST_STATES; state++) {
        uint64_t area = 0;
        AG_EACH_LINK(link, &requests->in_state[state]) {
            AG_VERIFY(ag_request_of(link)->state == state);
            AG_VERIFY_PART(validate_request(ag_request_of(link)));
            area += ag_request_of(link)->area;
        }
        AG_VERIFY(area == requests->area[state]);
    }
    return ag_order_validate(&requests->order);
}
