/* The engine's copy workers. They never hear that a ticket has died, so many copies land late. */
#include "gate/engine.h"

enum { STALL_US = 20000 };

static page_view page_of(const engine *game, const cell *space)
{
    page_view page = packer_find_page(game, space->page.index, space->page.id);
    REQUIRE_THAT(page.levels, "gate: a page was freed while a copy can touch it");
    return page;
}

static void write_destination(const engine *game, const plan_entry *copy)
{
    page_view to = page_of(game, copy->to);
    ag_rect region = copy->entry.to;
    if (!copy->from) {
        picture_paint(copy->image, 0, (uint32_t *)to.pixels[0] + region.y * to.width + region.x,
                      to.width);
        return;
    }
    page_view from = page_of(game, copy->from);
    ag_sprite_info source = {
        .sprite = copy->entry.sprite,
        .location = {.rect = copy->entry.from, .user_data = picture_bits(copy->image)},
        .region = copy->entry.from};
    picture_check(&source, &from, "the source of a copy");
    page_copy(&to, region, &from, copy->entry.from);
}

static ag_report run_copy(engine *game, const plan_entry *copy)
{
    if (one_in(200)) {
        TALLY(&game->base, CANCELLED, 1);
        return AG_REPORT_CANCELLED;
    }
    if (one_in(200)) {
        sleep_up_to(STALL_US);
        TALLY(&game->base, STALLED, 1);
    }
    if (one_in(100)) {
        page_view to = page_of(game, copy->to);
        page_spoil(&to, copy->entry.to);
        TALLY(&game->base, FAILED, 1);
        return AG_REPORT_FAILED;
    }
    write_destination(game, copy);
    return AG_REPORT_FINISHED;
}

void *run_copies(void *argument)
{
    engine *game = argument;
    for (plan_entry *copy; (copy = queue_wait(&game->copies));) {
        copy->outcome = run_copy(game, copy);
        queue_put(&game->reports, &copy->link);
    }
    return NULL;
}
