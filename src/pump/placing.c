/* Finding room for adds and updates, and deciding what becomes of those that find none. */
#include "pump/steps.h"

enum {
    HOLES_ASKED_FOR = 8,
    /* A larger group is tried again only if it has a fair chance, since each try costs its size. */
    SMALL_GROUP = 64,
};

/* Requests share a job up to the size of one batch, so that none waits for another's copies. */
typedef struct next_job {
    ag_request *first, *last;
    size_t sprites, bytes;
} next_job;

static void begin_job(ag_pump *pump, next_job *job)
{
    if (job->first)
        ag_begin_uploads(pump, job->first);
    *job = (next_job){0};
}

static void add_to_job(ag_pump *pump, next_job *job, ag_request *request)
{
    if (!ag_batch_has_room(pump->space.outbox, job->sprites, job->bytes, request->bytes))
        begin_job(pump, job);
    *(job->first ? &job->last->next_in_job : &job->first) = request;
    job->last = request;
    job->sprites += request->count;
    job->bytes += request->bytes;
}

static ag_status place_item(ag_pump *pump, const ag_item *item, ag_layout_spot *spot)
{
    return ag_space_place(&pump->space, item->width, item->height,
                          item->flags & AG_SPRITE_MAY_ROTATE, spot);
}

static void note_failed_try(ag_pump *pump, ag_request *request, const ag_item *misfit,
                            uint64_t unplaced_area)
{
    request->last_try =
        (ag_failed_try){.misfit = misfit,
                        .frame = pump->frame,
                        .freed_area = pump->space.freed_area,
                        .free_area_wanted = ag_space_free_area(&pump->space) + unplaced_area / 2};
}

static const ag_item *largest_item(ag_request *request)
{
    const ag_item *largest = request->items;
    AG_EACH_ITEM(item, request)
        if ((uint64_t)item->width * item->height > (uint64_t)largest->width * largest->height)
            largest = item;
    return largest;
}

static ag_status place(ag_pump *pump, ag_request *request)
{
    if (request->area > ag_space_free_area(&pump->space)) {
        note_failed_try(pump, request, largest_item(request), 0);
        return AG_FULL;
    }
    uint64_t unplaced_area = request->area;
    AG_EACH_ITEM(item, request) {
        ag_layout_spot spot = {0};
        ag_status status = item->width ? place_item(pump, item, &spot) : AG_OK;
        if (status != AG_OK) {
            ag_unplace(pump, request);
            note_failed_try(pump, request, item, unplaced_area);
            return status;
        }
        if (item->width)
            item->spot = spot;
        unplaced_area -= (uint64_t)item->width * item->height;
    }
    return AG_OK;
}

/* False if there is no place, and then the request is as it was. */
static bool try_to_place(ag_pump *pump, ag_request *request, next_job *job)
{
    ag_status status = place(pump, request);
    if (status == AG_OK)
        add_to_job(pump, job, request);
    else if (status != AG_FULL)
        ag_fail(pump, request, status);
    return status != AG_FULL;
}

static bool misfit_fits_now(ag_pump *pump, const ag_request *request)
{
    ag_layout_spot spot;
    ag_status status = place_item(pump, request->last_try.misfit, &spot);
    if (status == AG_OK)
        ag_space_unplace(&pump->space, &spot);
    return status != AG_FULL;
}

static bool is_worth_trying(ag_pump *pump, const ag_request *request)
{
    const ag_failed_try *last = &request->last_try;
    uint64_t free_area = ag_space_free_area(&pump->space);
    if (request->area > free_area)
        return false;
    if (request->count <= SMALL_GROUP)
        return true;
    bool rested = pump->space.freed_area != last->freed_area &&
                  pump->frame - last->frame >= request->count / SMALL_GROUP;
    return (rested || free_area >= last->free_area_wanted) && misfit_fits_now(pump, request);
}

static void try_again(ag_pump *pump, ag_request *request, next_job *job)
{
    size_t cost = 1;
    /* In an empty atlas, or on a page that can grow again, it is judged afresh. */
    if (!pump->space.occupied || ag_page_will_change(pump)) {
        ag_requests_set_state(&pump->requests, request, AG_PLACING);
    } else if (is_worth_trying(pump, request)) {
        cost = request->count;
        try_to_place(pump, request, job);
    }
    pump->pace.to_retry -= AG_MIN(pump->pace.to_retry, cost);
}

/* Those that wait are looked at, oldest first, only when space has come free or the planner has
 * acted. The bookmark keeps the place of a round that takes more than one call. */
static void place_waiting(ag_pump *pump)
{
    ag_requests *requests = &pump->requests;
    ag_retries *retries = &pump->retries;
    ag_link *waiting = &requests->in_state[AG_WAITS_FOR_ROOM];
    if (!requests->bookmark && (retries->due || retries->freed_area != pump->space.freed_area)) {
        *retries = (ag_retries){.freed_area = pump->space.freed_area};
        requests->bookmark = waiting->next;
    }
    if (!requests->bookmark)
        return;
    next_job job = {0};
    while (requests->bookmark != waiting && pump->pace.to_retry) {
        ag_request *request = ag_request_of(requests->bookmark);
        requests->bookmark = requests->bookmark->next;
        try_again(pump, request, &job);
    }
    begin_job(pump, &job);
    if (requests->bookmark == waiting)
        requests->bookmark = NULL;
}

static void end_waits_for_readers(ag_pump *pump, ag_serial flushed)
{
    ag_requests *requests = &pump->requests;
    for (ag_request *request; (request = ag_requests_first(requests, AG_WAITS_FOR_READERS)) &&
                              (flushed || ag_space_is_back(&pump->space, request->last_try.epoch));)
        ag_requests_set_state(requests, request, AG_PLACING);
}

static void ask_for_hole(ag_pump *pump, const ag_request *request, bool waiting)
{
    const ag_item *misfit = request->last_try.misfit;
    ag_rect size =
        ag_in_cells(ag_pump_settings(pump), (ag_rect){0, 0, misfit->width, misfit->height});
    ag_layout_want(pump->space.layout, size.width, size.height, waiting);
}

void ag_ask_for_holes(ag_pump *pump)
{
    const ag_link *waiting = &pump->requests.in_state[AG_WAITS_FOR_ROOM], *link = waiting->next;
    for (size_t asked = 0; link != waiting && asked < HOLES_ASKED_FOR; link = link->next, asked++)
        ask_for_hole(pump, ag_request_of(link), true);
}

static ag_status reason_for_no_room(const ag_space *space, uint64_t area)
{
    uint64_t free_area = ag_space_free_area(space), returning = ag_space_returning_area(space);
    if (returning >= area || ag_page_could_be_larger(space))
        return AG_SPACE_HELD;
    if (free_area >= area)
        return AG_FRAGMENTED;
    return free_area + returning >= area ? AG_SPACE_HELD : AG_FULL;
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
static bool may_wait_for_readers(const ag_pump *pump, const ag_request *request, ag_serial flushed)
{
    return !ag_has_flag(ag_pump_settings(pump), AG_ATLAS_NO_THREADS) && request->due > flushed &&
           !request->waited_for_readers && ag_space_returning_area(&pump->space) &&
           !ag_space_is_back(&pump->space, ag_space_epoch(&pump->space));
}

static void judge(ag_pump *pump, ag_request *request, ag_serial flushed)
{
    ag_requests *requests = &pump->requests;
    /* A group that has not fitted the empty atlas has nothing to wait for. */
    if (!pump->space.occupied && !ag_page_could_be_larger(&pump->space)) {
        ag_fail(pump, request, AG_FULL);
    } else if (request->waits_for_room && has_remove_behind(request)) {
        ag_fail(pump, request, AG_SUPERSEDED);
    } else if (request->waits_for_room && !request->delays_remove) {
        ag_requests_set_state(requests, request, AG_WAITS_FOR_ROOM);
    } else if (may_wait_for_readers(pump, request, flushed)) {
        request->waited_for_readers = true;
        request->last_try.epoch = ag_space_epoch(&pump->space);
        ag_requests_set_state(requests, request, AG_WAITS_FOR_READERS);
    } else {
        ask_for_hole(pump, request, false);
        ag_fail(pump, request, reason_for_no_room(&pump->space, request->area));
    }
}

/* Leaves those that find no place as they are. */
static void place_new(ag_pump *pump)
{
    next_job job = {0};
    AG_EACH_LINK(link, &pump->requests.in_state[AG_PLACING]) {
        ag_request *request = ag_request_of(link);
        if (request->area > ag_cap_area(ag_pump_settings(pump))) {
            ag_fail(pump, request, AG_FULL);
            continue;
        }
        /* What has come back, and has only not been looked at yet, is no reason to refuse. */
        while (!try_to_place(pump, request, &job) && !request->waits_for_room &&
               ag_space_has_more_to_collect(&pump->space))
            ag_space_collect(&pump->space, &(size_t){AG_BATCH_SPRITES + request->count});
    }
    begin_job(pump, &job);
}

void ag_place_requests(ag_pump *pump, ag_serial flushed)
{
    ag_requests *requests = &pump->requests;
    /* Those that have waited go first, or newcomers would take the holes made for them. */
    place_waiting(pump);
    end_waits_for_readers(pump, flushed);
    if (!ag_requests_any(requests, AG_PLACING))
        return;
    ag_requests_sort_for_placing(requests, AG_PLACING);
    place_new(pump);
    if (ag_page_will_change(pump))
        ag_requests_move_all(requests, AG_PLACING, AG_WAITS_FOR_PAGE);
    if (ag_requests_any(requests, AG_PLACING))
        ag_evict_for(pump, requests->area[AG_PLACING] + requests->area[AG_WAITS_FOR_READERS] +
                               requests->area[AG_WAITS_FOR_ROOM]);
    for (ag_request *request; (request = ag_requests_first(requests, AG_PLACING));)
        judge(pump, request, flushed);
}
