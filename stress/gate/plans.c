/* Making up plans. They pay no heed to pending moves, so they supersede and overrule them often. */
#include "gate/engine.h"

static ticket *start_plan(engine *host)
{
    for (ticket *plan = host->tickets; plan < host->tickets + MOST_TICKETS; plan++) {
        if (!plan->pending && !plan->unreported) {
            plan->count = 0;
            return plan;
        }
    }
    return NULL;
}

static bool may_name(const ticket *plan, const engine_sprite *sprite)
{
    for (uint32_t at = 0; at < plan->count; at++)
        if (plan->lines[at].sprite == sprite)
            return false;
    return !sprite->change || sprite->change->entry.kind == AG_ENTRY_MOVE;
}

static picture next_picture(const engine *host, engine_sprite *sprite)
{
    return (picture){.version = sprite->image.version + 1 + random_below(8),
                     .family = (uint32_t)(sprite - host->sprites),
                     .width = 1 + random_below(CELL_SIDE),
                     .height = 1 + random_below(CELL_SIDE),
                     .members = 1};
}

static void add_line(engine *host, ticket *plan, engine_sprite *sprite, ag_entry_kind kind)
{
    line next = {
        .ticket = plan, .sprite = sprite, .entry = {.sprite = sprite->handle, .kind = kind}};
    if (kind != AG_ENTRY_REMOVE) {
        next.image = kind == AG_ENTRY_MOVE ? sprite->image : next_picture(host, sprite);
        next.to = packer_take(host, next.image);
        if (!next.to)
            return;
        next.entry.to_page = next.to->page.id;
        next.entry.to = next.to->region;
        next.entry.tag = (uint32_t)(next.to - host->cells);
        next.entry.user_data = picture_bits(next.image);
    }
    if (kind == AG_ENTRY_MOVE) {
        next.from = sprite->home;
        next.entry.from_page = next.from->page.id;
        next.entry.from = next.from->region;
    }
    plan->lines[plan->count++] = next;
}

static bool submit(engine *host, ticket *plan)
{
    ag_entry entries[MOST_LINES];
    for (uint32_t at = 0; at < plan->count; at++)
        entries[at] = plan->lines[at].entry;
    if (!plan->count)
        return false;
    INSIST(ag_gate_begin(host->gate, entries, plan->count, &plan->id));
    books_begin(host, plan);
    return true;
}

static void give_handle(engine *host, engine_sprite *sprite)
{
    INSIST(ag_gate_make_sprite(host->gate, &sprite->handle));
    POKE(host->base.handles[sprite - host->sprites], sprite->handle.bits);
}

void begin_a_plan(engine *host)
{
    ticket *plan = start_plan(host);
    if (!plan)
        return;
    bool only_moves = one_in(2);
    for (uint32_t tries = 1 + random_below(one_in(3) ? MOST_LINES : 2); tries; tries--) {
        engine_sprite *sprite = &host->sprites[random_below(GATE_SPRITES)];
        if (!may_name(plan, sprite))
            continue;
        if (!sprite->handle.bits)
            give_handle(host, sprite);
        if (sprite->home && (only_moves || one_in(4)))
            add_line(host, plan, sprite, AG_ENTRY_MOVE);
        else if (!only_moves)
            add_line(host, plan, sprite, one_in(4) ? AG_ENTRY_REMOVE : AG_ENTRY_UPLOAD);
    }
    submit(host, plan);
}

bool begin_removal(engine *host, engine_sprite *sprite)
{
    ticket *plan = start_plan(host);
    if (!plan || !may_name(plan, sprite))
        return false;
    add_line(host, plan, sprite, AG_ENTRY_REMOVE);
    return submit(host, plan);
}
