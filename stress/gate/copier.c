/* The engine's copy workers. They never hear that a ticket has died, so many copies land late. */
#include "gate/engine.h"

enum { STALL_US = 20000 };

static const page *page_of(const engine *host, const cell *space)
{
    const page *sheet = pages_find(&host->pages, space->page.index, space->page.id);
    REQUIRE(sheet, "gate: a page was freed while a copy can touch it");
    return sheet;
}

static void write_destination(const engine *host, const line *copy)
{
    const page *to = page_of(host, copy->to);
    ag_rect region = copy->entry.to;
    if (!copy->from) {
        picture_paint(copy->image, 0, page_row(to, 0, region.y) + region.x, to->name.width);
        return;
    }
    const page *from = page_of(host, copy->from);
    ag_sprite_info source = {
        .sprite = copy->entry.sprite,
        .location = {.rect = copy->entry.from, .user_data = picture_bits(copy->image)},
        .region = copy->entry.from};
    picture_check(&source, from, "the source of a copy");
    page_copy(to, region, from, copy->entry.from);
}

static ag_report run_copy(engine *host, const line *copy)
{
    if (one_in(200)) {
        TALLY(&host->base, CANCELLED, 1);
        return AG_REPORT_CANCELLED;
    }
    if (one_in(200)) {
        nap_up_to(STALL_US);
        TALLY(&host->base, STALLED, 1);
    }
    if (one_in(100)) {
        page_spoil(page_of(host, copy->to), copy->entry.to);
        TALLY(&host->base, FAILED, 1);
        return AG_REPORT_FAILED;
    }
    write_destination(host, copy);
    return AG_REPORT_FINISHED;
}

void *run_copies(void *argument)
{
    engine *host = argument;
    for (line *copy; (copy = queue_wait(&host->copies));) {
        copy->outcome = run_copy(host, copy);
        queue_put(&host->reports, &copy->link);
    }
    return NULL;
}
