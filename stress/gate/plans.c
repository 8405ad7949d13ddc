/* Making up plans. They pay no heed to pending moves, so they supersede and overrule them often. */
#include "gate/engine.h"

static ticket *start_plan(engine *game)
{
    for (ticket *plan = game->tickets; plan < game->tickets + MOST_TICKETS; plan++) {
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
        if (plan->entries[at].sprite == sprite)
            return false;
    return !sprite->change || sprite->change->entry.kind == AG_ENTRY_MOVE;
}

static picture next_picture(const engine *game, engine_sprite *sprite)
{
    return (picture){.version = sprite->image.version + 1 + random_below(8),
                     .set = (uint32_t)(sprite - game->sprites),
                     .width = 1 + random_below(CELL_SIDE),
                     .height = 1 + random_below(CELL_SIDE),
                     .members = 1};
}

static void add_entry(engine *game, ticket *plan, engine_sprite *sprite, ag_entry_kind kind)
{
    plan_entry next = {
        .ticket = plan, .sprite = sprite, .entry = {.sprite = sprite->handle, .kind = kind}};
    if (kind != AG_ENTRY_REMOVE) {
        next.image = kind == AG_ENTRY_MOVE ? sprite->image : next_picture(game, sprite);
        next.to = packer_take(game, next.image);
        if (!next.to)
            return;
        next.entry.to_page = next.to->page.id;
        next.entry.to = next.to->region;
        next.entry.tag = (uint32_t)(next.to - game->cells);
        next.entry.user_data = picture_bits(next.image);
    }
    if (kind == AG_ENTRY_MOVE) {
        next.from = sprite->home;
        next.entry.from_page = next.from->page.id;
        next.entry.from = next.from->region;
    }
    plan->entries[plan->count++] = next;
}

static bool submit(engine *game, ticket *plan)
{
    ag_entry entries[MOST_ENTRIES];
    for (uint32_t at = 0; at < plan->count; at++)
        entries[at] = plan->entries[at].entry;
    if (!plan->count)
        return false;
    RETRY_FOR_MEMORY(ag_gate_begin(game->gate, entries, plan->count, &plan->id));
    checked_begin(game, plan);
    return true;
}

static void give_handle(engine *game, engine_sprite *sprite)
{
    RETRY_FOR_MEMORY(ag_gate_make_sprite(game->gate, &sprite->handle));
    POKE(game->base.handles[sprite - game->sprites], sprite->handle.bits);
}

void begin_a_plan(engine *game)
{
    ticket *plan = start_plan(game);
    if (!plan)
        return;
    bool only_moves = one_in(2);
    for (uint32_t tries = 1 + random_below(one_in(3) ? MOST_ENTRIES : 2); tries; tries--) {
        engine_sprite *sprite = &game->sprites[random_below(GATE_SPRITES)];
        if (!may_name(plan, sprite))
            continue;
        if (!sprite->handle.bits)
            give_handle(game, sprite);
        if (sprite->home && (only_moves || one_in(4)))
            add_entry(game, plan, sprite, AG_ENTRY_MOVE);
        else if (!only_moves)
            add_entry(game, plan, sprite, one_in(4) ? AG_ENTRY_REMOVE : AG_ENTRY_UPLOAD);
    }
    submit(game, plan);
}

bool begin_removal(engine *game, engine_sprite *sprite)
{
    ticket *plan = start_plan(game);
    if (!plan || !may_name(plan, sprite))
        return false;
    add_entry(game, plan, sprite, AG_ENTRY_REMOVE);
    return submit(game, plan);
}
