/* Finding room for adds and updates, and deciding what becomes of those that find none. */
#include "layout/turnover.h"
#include "pump/patching.h"
#include "pump/steps.h"
#include "space/tagging.h"

enum {
    /* A larger group is tried again only if it has a fair chance, since each try costs its size. */
    SMALL_GROUP = 64,
    PASSED_OVER_A_TRY = 16, /* which cost about the same */
    /* So long may a request that is no longer asked for have to give way to those that are. */
    MOST_FRAMES_OF_GIVING_WAY = 32,
};

/* Requests share a job up to the size of one batch, so that none waits for another's copies. */
typedef struct open_job {
    ag_request *first, *last;
    size_t sprites, bytes;
} open_job;

/* Patches and late uploads may take frames, so they have jobs of their own. */
typedef struct next_job {
    open_job prompt, patches, late;
} next_job;

static void close_job(ag_pump *pump, open_job *job)
{
    if (job->first)
        ag_begin_uploads(pump, job->first);
    *job = (open_job){0};
}

static void begin_job(ag_pump *pump, next_job *next)
{
    close_job(pump, &next->prompt);
    close_job(pump, &next->patches);
    close_job(pump, &next->late);
}

static void add_to_job(ag_pump *pump, next_job *next, ag_request *request)
{
    open_job *job = request->patches       ? &next->patches
                    : request->may_be_late ? &next->late
                                           : &next->prompt;
    if (!ag_batch_has_room(pump->space.outbox, job->sprites, job->bytes, request->bytes))
        close_job(pump, job);
    *(job->first ? &job->last->next_in_job : &job->first) = request;
    job->last = request;
    job->sprites += request->count;
    job->bytes += request->bytes;
}

/* To keep within a budget, the emptiest pages have to be left alone instead. */
static void expect_turnover(ag_pump *pump, const ag_item *item)
{
    const ag_settings *settings = ag_pump_settings(pump);
    ag_rect size = ag_in_cells(settings, (ag_rect){0, 0, item->width, item->height});
    if (!settings->desc.area_budget)
        ag_layout_expect_turnover(pump->space.layout, size.width, size.height);
}

static ag_status place_item(ag_pump *pump, const ag_item *item, ag_layout_spot *spot)
{
    if (ag_item_patches(item))
        return ag_place_patch(pump, item, spot);
    if (item->flags & AG_SPRITE_EVICTABLE)
        expect_turnover(pump, item);
    return ag_space_place_sprite(&pump->space, item->sprite, item->width, item->height,
                                 item->flags & AG_SPRITE_MAY_ROTATE, spot);
}

static void note_failed_try(ag_pump *pump, ag_request *request, const ag_item *misfit,
                            uint64_t unplaced_area)
{
    request->found_atlas_empty = !pump->space.occupied && !ag_page_could_be_larger(&pump->space);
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
    /* Batches that are held back would miss a change of the page's size. */
    if (request->may_be_late && pump->space.successor) {
        note_failed_try(pump, request, largest_item(request), 0);
        return false;
    }
    ag_status status = place(pump, request);
    /* Nothing frees whole pages to order, so there is nothing to wait for. */
    if (status == AG_FULL && ag_item_needs_own_page(pump, request->last_try.misfit)) {
        ag_log(&ag_pump_settings(pump)->logger, AG_LOG_WARNING,
               "a sprite needs a page of its own, and `max_pages` allows no more");
        ag_fail(pump, request, AG_FULL);
        return true;
    }
    /* A large one may never fit, and then it is no demand. */
    if (ag_needs_only_area(pump, request) ? !request->wait.has_begun : status == AG_OK)
        ag_note_demand(pump, request);
    if (status == AG_OK && request->wait.has_begun)
        ag_end_wait(pump, request, true);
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
    bool has_gained = pump->space.freed_area != last->freed_area;
    bool rested = has_gained && pump->frame - last->frame >= request->count / SMALL_GROUP;
    /* Nothing more may ever come free to bring it another round. */
    pump->retries.is_due_next_frame |= has_gained && !rested;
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

static bool gives_way(const ag_pump *pump, const ag_request *request)
{
    return pump->retries.miss_frame >= pump->frame &&
           (uint32_t)pump->frame - request->wait.first_frame < MOST_FRAMES_OF_GIVING_WAY;
}

static bool has_its_turn(ag_pump *pump, const ag_request *request)
{
    ag_retries *retries = &pump->retries;
    bool is_asked_for = ag_is_still_asked_for(pump, request);
    if (is_asked_for == retries->is_second_half) {
        retries->has_passed_over |= !is_asked_for;
        return false;
    }
    retries->is_due_next_frame |= !is_asked_for && gives_way(pump, request);
    return is_asked_for || !gives_way(pump, request);
}

/* The bookmark keeps the place of a round that takes more than one call. */
static void go_on_with_round(ag_pump *pump)
{
    ag_requests *requests = &pump->requests;
    ag_link *waiting = &requests->in_state[AG_WAITS_FOR_ROOM];
    next_job job = {0};
    for (size_t passed = 0; requests->bookmark != waiting && pump->pace.to_retry;) {
        ag_request *request = ag_request_of(requests->bookmark);
        requests->bookmark = requests->bookmark->next;
        if (has_its_turn(pump, request))
            try_again(pump, request, &job);
        else
            pump->pace.to_retry -= ++passed % PASSED_OVER_A_TRY == 0;
    }
    begin_job(pump, &job);
    if (requests->bookmark != waiting)
        return;
    pump->retries.is_second_half = !pump->retries.is_second_half && pump->retries.has_passed_over;
    requests->bookmark = pump->retries.is_second_half ? waiting->next : NULL;
}

/* Those that wait are looked at, oldest first, only when space has come free or the planner has
 * acted. */
static void place_waiting(ag_pump *pump)
{
    ag_requests *requests = &pump->requests;
    ag_retries *retries = &pump->retries;
    if (!requests->bookmark && (retries->due || retries->freed_area != pump->space.freed_area)) {
        retries->freed_area = pump->space.freed_area;
        retries->due = retries->is_second_half = retries->has_passed_over = false;
        requests->bookmark = requests->in_state[AG_WAITS_FOR_ROOM].next;
    }
    if (requests->bookmark && !retries->is_second_half)
        go_on_with_round(pump);
}

static void end_waits_for_readers(ag_pump *pump, ag_serial flushed)
{
    ag_requests *requests = &pump->requests;
    for (ag_request *request; (request = ag_requests_first(requests, AG_WAITS_FOR_READERS)) &&
                              (flushed || ag_space_is_back(&pump->space, request->last_try.epoch));)
        ag_requests_set_state(requests, request, AG_PLACING);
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

static void note_miss(ag_pump *pump, ag_request *request)
{
    if (request->wait.has_begun)
        return;
    request->wait = (ag_wait){.has_begun = true, .first_frame = (uint32_t)pump->frame};
    pump->retries.late += request->uploads;
    pump->retries.miss_frame = pump->frame + 1;
}

static void judge(ag_pump *pump, ag_request *request, ag_serial flushed)
{
    ag_requests *requests = &pump->requests;
    const char *hopeless = ag_why_it_never_fits(pump, request);
    /* What was in its way may have failed since, and then there is room at once. */
    pump->retries.due |= !pump->space.occupied;
    if (!hopeless && request->found_atlas_empty && !ag_page_could_be_larger(&pump->space))
        hopeless = "it has not fitted the empty atlas";
    note_miss(pump, request);
    if (hopeless) {
        ag_log(&ag_pump_settings(pump)->logger, AG_LOG_WARNING, "a change can never fit: %s",
               hopeless);
        ag_fail(pump, request, AG_FULL);
    } else if (request->waits_for_room && has_remove_behind(request)) {
        ag_fail(pump, request, AG_SUPERSEDED);
    } else if (request->waits_for_room && !request->delays_remove) {
        ag_requests_set_state(requests, request, AG_WAITS_FOR_ROOM);
        ag_note_waiting(pump, request);
    } else if (may_wait_for_readers(pump, request, flushed)) {
        request->waited_for_readers = true;
        request->last_try.epoch = ag_space_epoch(&pump->space);
        ag_requests_set_state(requests, request, AG_WAITS_FOR_READERS);
    } else {
        ag_note_refusal(pump, request);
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

static void place_or_judge_new(ag_pump *pump, ag_serial flushed)
{
    ag_requests *requests = &pump->requests;
    ag_requests_sort_for_placing(requests, AG_PLACING);
    place_new(pump);
    if (ag_page_will_change(pump)) {
        AG_EACH_LINK(link, &requests->in_state[AG_PLACING])
            note_miss(pump, ag_request_of(link));
        ag_requests_move_all(requests, AG_PLACING, AG_WAITS_FOR_PAGE);
    }
    for (ag_request *request; (request = ag_requests_first(requests, AG_PLACING));)
        judge(pump, request, flushed);
}

void ag_place_requests(ag_pump *pump, ag_serial flushed)
{
    ag_requests *requests = &pump->requests;
    /* Those that have waited go first, or newcomers would take the holes made for them. */
    place_waiting(pump);
    end_waits_for_readers(pump, flushed);
    if (ag_requests_any(requests, AG_WAITS_FOR_PIXELS))
        ag_end_waits_for_pixels(pump);
    if (ag_requests_any(requests, AG_PLACING))
        place_or_judge_new(pump, flushed);
    if (requests->bookmark && pump->retries.is_second_half)
        go_on_with_round(pump);
}
