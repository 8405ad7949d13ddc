/* A thread that changes the atlas. */
#include "atlas/host.h"

enum { CHANGES_PER_LULL = 4, GROUP_FAMILIES = 4 };

static family *any_of(family *families)
{
    return &families[random_below(FAMILIES_EACH)];
}

static void compact_fully(host *app)
{
    ag_serial serial;
    INSIST(ag_atlas_compact(app->atlas, &serial));
    if (await_outcome(app, serial) == AG_OK)
        TALLY(&app->base, COMPACTIONS, 1);
}

/* With no tick and ever less traffic to wake the atlas, a lost wake-up leaves this waiting. */
static void sit_out_lull(host *app, family *families, unsigned lull)
{
    for (int change = 0; change < CHANGES_PER_LULL; change++) {
        family *books = any_of(families);
        family_change(app, books);
        family_confirm(app, books);
    }
    if (one_in(2))
        compact_fully(app);
    BUMP(app->rested_producers, 1);
    while (PEEK(app->lull) == lull)
        nap_up_to(1000);
}

static void act(host *app, family *families)
{
    if (one_in(3) && tide_is_in(app))
        use_a_key(app);
    else
        family_change(app, any_of(families));
    if (one_in(16))
        family_confirm(app, any_of(families));
    if (one_in(32))
        flush_changes(app);
    if (one_in(256) && app->kind->expected & TALLY_BIT(BRIEF_ATLASES))
        run_brief_atlas(app);
    if (one_in(256))
        INSIST(ag_atlas_compact(app->atlas, NULL));
    if (one_in(32) && !tide_is_in(app))
        remove_keyed_sprites(app, 4);
}

void *produce(void *argument)
{
    host *app = argument;
    family families[FAMILIES_EACH];
    uint32_t first = BUMP(app->producers_started, 1) * FAMILIES_EACH;
    for (uint32_t at = 0; at < FAMILIES_EACH; at++)
        families[at] = (family){
            .image = {.family = first + at, .members = at < GROUP_FAMILIES ? 2 + at % 2 : 1}};
    while (!PEEK(app->producers_stopping)) {
        unsigned lull = PEEK(app->lull);
        if (lull % 2)
            sit_out_lull(app, families, lull);
        act(app, families);
        if (one_in(2))
            nap_up_to(1000);
    }
    for (uint32_t at = 0; at < FAMILIES_EACH; at++) {
        family_confirm(app, &families[at]);
        family_remove(app, &families[at]);
    }
    return NULL;
}
