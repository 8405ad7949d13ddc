#include "cli/replay_ledger.h"

static uint64_t area_of(const replay_ledger *ledger, uint32_t sprite)
{
    const ag_trace_sprite *size = &ledger->trace->sprites[sprite];
    return (uint64_t)size->width * size->height;
}

static void log_page(const replay_ledger *ledger, const char *verb, uint32_t page_id)
{
    if (ledger->settings->log)
        fprintf(ledger->settings->log, "%s %u\n", verb, page_id);
}

/* `at` may be NULL. */
static void log_sprite(const replay_ledger *ledger, const char *verb, uint32_t sprite,
                       const ag_location *at)
{
    FILE *log = ledger->settings->log;
    if (!log)
        return;
    const char *name = ag_trace_name(ledger->trace, sprite);
    if (at)
        fprintf(log, "%s %s %u %u %u\n", verb, name, at->page_id, at->rect.x, at->rect.y);
    else
        fprintf(log, "%s %s\n", verb, name);
}

void note_refusal(replay_ledger *ledger, uint32_t sprite, ag_status status)
{
    if (!lacked_room(status) && ledger->trouble == AG_OK)
        ledger->trouble = status;
    ledger->handles[sprite] = (ag_sprite){0};
    ledger->result->sprites_refused++;
    ledger->result->sprites_too_large += status == AG_TOO_LARGE;
    ledger->result->texels_added += area_of(ledger, sprite);
    ledger->result->texels_refused += area_of(ledger, sprite);
    log_sprite(ledger, "refuse", sprite, NULL);
}

void note_removal(replay_ledger *ledger, uint32_t sprite)
{
    log_sprite(ledger, "remove", sprite, NULL);
}

void observe_replay(void *user, const ag_event *event)
{
    replay_ledger *ledger = user;
    uint32_t sprite = (uint32_t)event->location.user_data;
    switch (event->kind) {
    case AG_EVENT_PAGE_OPENED:
        ledger->pages++;
        log_page(ledger, "open", event->page.id);
        break;
    case AG_EVENT_PAGE_CLOSED:
        ledger->pages--;
        log_page(ledger, "close", event->page.id);
        break;
    case AG_EVENT_PLACED:
        ledger->live_area += area_of(ledger, sprite);
        ledger->result->texels_added += area_of(ledger, sprite);
        log_sprite(ledger, "place", sprite, &event->location);
        break;
    case AG_EVENT_REFUSED:
        note_refusal(ledger, sprite, event->status);
        break;
    case AG_EVENT_MOVED:
        ledger->moved_area += area_of(ledger, sprite);
        log_sprite(ledger, "move", sprite, &event->location);
        break;
    case AG_EVENT_REMOVED:
        ledger->live_area -= area_of(ledger, sprite);
        ledger->removed_area += area_of(ledger, sprite);
        note_removal(ledger, sprite);
        break;
    case AG_EVENT_DEVICE_LOST:
        ledger->trouble = AG_DEVICE_LOST;
        break;
    default:
        break;
    }
}

frame_figures end_ledger_frame(replay_ledger *ledger)
{
    uint64_t page_area = (uint64_t)ledger->settings->page_width * ledger->settings->page_height;
    uint64_t bound = (ledger->live_area + ledger->removed_area + page_area - 1) / page_area;
    frame_figures figures = {ledger->pages, (uint32_t)bound, ledger->moved_area};
    ledger->removed_area = ledger->moved_area = 0;
    ledger->page_sum += ledger->pages;
    ledger->bound_sum += bound;

    replay_result *result = ledger->result;
    result->sums.frames++;
    result->mean_pages = (double)ledger->page_sum / (double)result->sums.frames;
    result->mean_bound = (double)ledger->bound_sum / (double)result->sums.frames;
    if (ledger->pages > result->peak_pages)
        result->peak_pages = ledger->pages;
    if (ledger->settings->log)
        fputs("frame\n", ledger->settings->log);
    return figures;
}
