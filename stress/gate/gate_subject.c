#include "gate/gate_subject.h"

#include "gate/engine.h"

static void hear_reports(engine *host)
{
    for (line *copy; (copy = queue_poll(&host->reports));)
        books_report(host, copy);
}

static void tend_tickets(engine *host)
{
    for (ticket *plan = host->tickets; plan < host->tickets + MOST_TICKETS; plan++) {
        if (plan->pending && one_in(100))
            books_abort(host, plan);
        else if (plan->pending ? !one_in(4) : one_in(16))
            books_try_commit(host, plan);
    }
}

static void turn(engine *host)
{
    hear_reports(host);
    tend_tickets(host);
    packer_collect(host);
}

static void *own(void *argument)
{
    engine *host = argument;
    while (!PEEK(host->stopping)) {
        for (uint32_t plans = random_below(12); plans; plans--)
            begin_a_plan(host);
        if (one_in(100))
            packer_close_a_page(host);
        nap_up_to(200);
        turn(host);
    }
    return NULL;
}

static void *reclaim(void *argument)
{
    engine *host = argument;
    while (!PEEK(host->stopping)) {
        SUCCEED(ag_gate_reclaim(host->gate));
        nap_up_to(1000);
    }
    return NULL;
}

static const page *find_page(subject *target, const ag_location *location, page *space)
{
    (void)space;
    return pages_find(&((engine *)target)->pages, location->page_index, location->page_id);
}

/* Takes a step towards an empty gate, and returns whether the books say that it is one. */
static bool wind_down(engine *host)
{
    bool empty = true;
    for (engine_sprite *sprite = host->sprites; sprite < host->sprites + GATE_SPRITES; sprite++) {
        if (sprite->handle.bits) {
            begin_removal(host, sprite);
            empty = false;
        }
    }
    for (const ticket *plan = host->tickets; plan < host->tickets + MOST_TICKETS; plan++)
        empty = empty && !plan->pending && !plan->unreported;
    nap_up_to(200);
    turn(host);
    return empty;
}

static void finish(subject *target)
{
    engine *host = (engine *)target;
    POKE(host->stopping, true);
    pthread_join(host->owner, NULL);
    pthread_join(host->reclaimer, NULL);
    while (!wind_down(host)) {
    }
    queue_close(&host->copies);
    for (size_t at = 0; at < WORKERS; at++)
        pthread_join(host->workers[at], NULL);
    SUCCEED(ag_gate_reclaim(host->gate));
    packer_collect(host);
    ag_gate_stats stats = {.struct_size = sizeof stats};
    SUCCEED(ag_gate_get_stats(host->gate, &stats));
    REQUIRE(!stats.sprites && !stats.pending_tickets && stats.free_area == stats.total_area &&
                !stats.retired_bytes && stats.epoch == host->epoch,
            "gate: something is left over at rest");
    SUCCEED(ag_gate_destroy(host->gate));
    pages_destroy_all(&host->pages);
}

subject *gate_subject_start(const ag_allocator *allocator)
{
    static const subject_calls calls = {
        .find_page = find_page, .finish = finish, .inspect = books_check_snapshot};
    engine *host = allocate(sizeof *host);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = allocator};
    SUCCEED(ag_gate_create(&desc, &host->gate));
    host->base.name = "gate";
    host->base.calls = &calls;
    host->base.mapping = ag_gate_mapping(host->gate);
    host->base.expected = TALLY_BIT(TEXELS) | TALLY_BIT(SECTIONS) | TALLY_BIT(HOLDS) |
                          TALLY_BIT(MOVED) | TALLY_BIT(REMOVED) | TALLY_BIT(PAGES_CLOSED) |
                          TALLY_BIT(FAILED) | TALLY_BIT(CANCELLED) | TALLY_BIT(STALLED) |
                          TALLY_BIT(REPEATED) | TALLY_BIT(LATE) | TALLY_BIT(ABORTED) |
                          TALLY_BIT(SUPERSEDED) | TALLY_BIT(WITHDRAWN);
    host->copies = EMPTY_QUEUE;
    host->reports = EMPTY_QUEUE;
    packer_open_pages(host);
    for (size_t at = 0; at < WORKERS; at++)
        host->workers[at] = start_thread(run_copies, host);
    host->reclaimer = start_thread(reclaim, host);
    host->owner = start_thread(own, host);
    return &host->base;
}
