#include "gate/gate_subject.h"

#include "gate/engine.h"

static void hear_reports(engine *game)
{
    for (plan_entry *copy; (copy = queue_poll(&game->reports));)
        checked_report(game, copy);
}

static void tend_tickets(engine *game)
{
    for (ticket *plan = game->tickets; plan < game->tickets + MOST_TICKETS; plan++) {
        if (plan->pending && one_in(100))
            checked_abort(game, plan);
        else if (plan->pending ? !one_in(4) : one_in(16))
            checked_try_commit(game, plan);
    }
}

static void run_turn(engine *game)
{
    hear_reports(game);
    tend_tickets(game);
    packer_collect(game);
}

static void *run_owner(void *argument)
{
    engine *game = argument;
    while (!PEEK(game->stopping)) {
        for (uint32_t plans = random_below(12); plans; plans--)
            begin_a_plan(game);
        if (one_in(100))
            packer_close_a_page(game);
        sleep_up_to(200);
        run_turn(game);
    }
    return NULL;
}

static void *reclaim(void *argument)
{
    engine *game = argument;
    while (!PEEK(game->stopping)) {
        REQUIRE_OK(ag_gate_reclaim(game->gate));
        sleep_up_to(1000);
    }
    return NULL;
}

static page_view find_page(subject *target, const ag_location *location)
{
    return packer_find_page((engine *)target, location->page_index, location->page_id);
}

/* Takes a step towards an empty gate, and returns whether it should be one. */
static bool wind_down(engine *game)
{
    bool empty = true;
    for (engine_sprite *sprite = game->sprites; sprite < game->sprites + GATE_SPRITES; sprite++) {
        if (sprite->handle.bits) {
            begin_removal(game, sprite);
            empty = false;
        }
    }
    for (const ticket *plan = game->tickets; plan < game->tickets + MOST_TICKETS; plan++)
        empty = empty && !plan->pending && !plan->unreported;
    sleep_up_to(200);
    run_turn(game);
    return empty;
}

static void finish(subject *target)
{
    engine *game = (engine *)target;
    POKE(game->stopping, true);
    pthread_join(game->owner, NULL);
    pthread_join(game->reclaimer, NULL);
    while (!wind_down(game)) {
    }
    queue_close(&game->copies);
    for (size_t at = 0; at < WORKERS; at++)
        pthread_join(game->workers[at], NULL);
    REQUIRE_OK(ag_gate_reclaim(game->gate));
    packer_collect(game);
    ag_gate_stats stats = {.struct_size = sizeof stats};
    REQUIRE_OK(ag_gate_get_stats(game->gate, &stats));
    REQUIRE_THAT(!stats.sprites && !stats.pending_tickets && stats.free_area == stats.total_area &&
                     !stats.retired_bytes && stats.epoch == game->epoch,
                 "gate: something is left over at rest");
    REQUIRE_OK(ag_gate_destroy(game->gate));
    for (size_t at = 0; at < GATE_PAGES; at++)
        page_destroy(&game->pages[at].texels);
}

subject *gate_subject_start(const ag_allocator *allocator)
{
    static const subject_calls calls = {
        .find_page = find_page, .finish = finish, .inspect = check_against_expected};
    engine *game = must_allocate(1, sizeof *game);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = allocator};
    REQUIRE_OK(ag_gate_create(&desc, &game->gate));
    game->base.name = "gate";
    game->base.calls = &calls;
    game->base.mapping = ag_gate_mapping(game->gate);
    game->base.expected = TALLY_BIT(TEXELS) | TALLY_BIT(SECTIONS) | TALLY_BIT(HOLDS) |
                          TALLY_BIT(MOVED) | TALLY_BIT(REMOVED) | TALLY_BIT(PAGES_CLOSED) |
                          TALLY_BIT(FAILED) | TALLY_BIT(CANCELLED) | TALLY_BIT(STALLED) |
                          TALLY_BIT(REPEATED) | TALLY_BIT(LATE) | TALLY_BIT(ABORTED) |
                          TALLY_BIT(SUPERSEDED) | TALLY_BIT(WITHDRAWN);
    game->copies = EMPTY_QUEUE;
    game->reports = EMPTY_QUEUE;
    packer_open_pages(game);
    for (size_t at = 0; at < WORKERS; at++)
        game->workers[at] = start_thread(run_copies, game);
    game->reclaimer = start_thread(reclaim, game);
    game->owner = start_thread(run_owner, game);
    return &game->base;
}
