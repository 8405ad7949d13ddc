/* A thread that changes the atlas. */
#include "atlas/app.h"

enum { CHANGES_PER_IDLE_PERIOD = 4, GROUP_SETS = 4 };

static sprite_set *any_of(sprite_set *sets)
{
    return &sets[random_below(SETS_EACH)];
}

static void compact_fully(atlas_app *app)
{
    ag_serial serial;
    RETRY_FOR_MEMORY(ag_atlas_compact(app->host->atlas, &serial));
    if (await_outcome(app, serial) == AG_OK)
        TALLY(&app->base, COMPACTIONS, 1);
}

/* With no tick and ever less traffic to wake the atlas, a lost wake-up leaves this waiting. */
static void change_while_idle(atlas_app *app, sprite_set *sets, unsigned idle_period)
{
    for (int change = 0; change < CHANGES_PER_IDLE_PERIOD; change++) {
        sprite_set *set = any_of(sets);
        set_change(app, set);
        set_confirm(app, set);
    }
    if (one_in(2))
        compact_fully(app);
    BUMP(app->idle_producers, 1);
    while (PEEK(app->idle_period) == idle_period)
        sleep_up_to(1000);
}

static void act(atlas_app *app, sprite_set *sets)
{
    if (one_in(3) && is_filling(app))
        use_a_key(app);
    else
        set_change(app, any_of(sets));
    if (one_in(16))
        set_confirm(app, any_of(sets));
    if (one_in(32))
        flush_changes(app);
    if (one_in(256) && app->setup->expected & TALLY_BIT(SHORT_LIVED_ATLASES))
        run_short_lived_atlas(app);
    if (one_in(256))
        RETRY_FOR_MEMORY(ag_atlas_compact(app->host->atlas, NULL));
    if (one_in(32) && !is_filling(app))
        remove_keyed_sprites(app, 4);
}

void *produce(void *argument)
{
    atlas_app *app = argument;
    sprite_set sets[SETS_EACH];
    uint32_t first = BUMP(app->producers_started, 1) * SETS_EACH;
    for (uint32_t at = 0; at < SETS_EACH; at++)
        sets[at] =
            (sprite_set){.image = {.set = first + at, .members = at < GROUP_SETS ? 2 + at % 2 : 1}};
    while (!PEEK(app->producers_stopping)) {
        unsigned idle_period = PEEK(app->idle_period);
        if (idle_period % 2)
            change_while_idle(app, sets, idle_period);
        act(app, sets);
        if (one_in(2))
            sleep_up_to(1000);
    }
    for (uint32_t at = 0; at < SETS_EACH; at++) {
        set_confirm(app, &sets[at]);
        set_remove(app, &sets[at]);
    }
    return NULL;
}
