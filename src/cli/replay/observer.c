#include "cli/replay/observer.h"

static uint64_t area_of(const replay_observer *observer, uint32_t sprite)
{
    const ag_trace_sprite *size = &observer->trace->sprites[sprite];
    return (uint64_t)size->width * size->height;
}

static void log_page(const replay_observer *observer, const char *verb, uint32_t page_id)
{
    if (observer->settings->log)
        fprintf(observer->settings->log, "%s %u\n", verb, page_id);
}

/* `at` may be NULL. */
static void log_sprite(const replay_observer *observer, const char *verb, uint32_t sprite,
                       const ag_location *at)
{
    FILE *log = observer->settings->log;
    if (!log)
        return;
    const char *name = ag_trace_name(observer->trace, sprite);
    if (at)
        fprintf(log, "%s %s %u %u %u\n", verb, name, at->page_id, at->rect.x, at->rect.y);
    else
        fprintf(log, "%s %s\n", verb, name);
}

void note_refusal(replay_observer *observer, uint32_t sprite, ag_status status)
{
    if (!lacked_room(status) && observer->error == AG_OK)
        observer->error = status;
    observer->handles[sprite] = (ag_sprite){0};
    observer->result->sprites_refused++;
    observer->result->sprites_too_large += status == AG_TOO_LARGE;
    observer->result->texels_added += area_of(observer, sprite);
    observer->result->texels_refused += area_of(observer, sprite);
    log_sprite(observer, "refuse", sprite, NULL);
}

void note_removal(replay_observer *observer, uint32_t sprite)
{
    log_sprite(observer, "remove", sprite, NULL);
}

void observe_replay(void *user, const ag_event *event)
{
    replay_observer *observer = user;
    uint32_t sprite = (uint32_t)event->location.user_data;
    switch (event->kind) {
    case AG_EVENT_PAGE_OPENED:
        observer->pages++;
        log_page(observer, "open", event->page.id);
        break;
    case AG_EVENT_PAGE_CLOSED:
        observer->pages--;
        log_page(observer, "close", event->page.id);
        break;
    case AG_EVENT_PLACED:
        observer->live_area += area_of(observer, sprite);
        observer->result->texels_added += area_of(observer, sprite);
        log_sprite(observer, "place", sprite, &event->location);
        break;
    case AG_EVENT_REFUSED:
        note_refusal(observer, sprite, event->status);
        break;
    case AG_EVENT_MOVED:
        observer->moved_area += area_of(observer, sprite);
        log_sprite(observer, "move", sprite, &event->location);
        break;
    case AG_EVENT_REMOVED:
        observer->live_area -= area_of(observer, sprite);
        observer->removed_area += area_of(observer, sprite);
        note_removal(observer, sprite);
        break;
    case AG_EVENT_DEVICE_LOST:
        observer->error = AG_DEVICE_LOST;
        break;
    default:
        break;
    }
}

frame_figures end_observed_frame(replay_observer *observer)
{
    uint64_t page_area = (uint64_t)observer->settings->page_width * observer->settings->page_height;
    uint64_t bound = (observer->live_area + observer->removed_area + page_area - 1) / page_area;
    frame_figures figures = {observer->pages, (uint32_t)bound, observer->moved_area};
    observer->removed_area = observer->moved_area = 0;
    observer->page_sum += observer->pages;
    observer->bound_sum += bound;

    replay_result *result = observer->result;
    result->sums.frames++;
    result->mean_pages = (double)observer->page_sum / (double)result->sums.frames;
    result->mean_bound = (double)observer->bound_sum / (double)result->sums.frames;
    if (observer->pages > result->peak_pages)
        result->peak_pages = observer->pages;
    if (observer->settings->log)
        fputs("frame\n", observer->settings->log);
    return figures;
}
