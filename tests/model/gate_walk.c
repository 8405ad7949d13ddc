#include "gate_walk.h"

enum { FOLLOWERS = 2, MOST_SPRITES = 24 };

typedef struct gate_walk {
    rng random;
    gate_host host;
    walk_series *series;
    uint32_t most_pages;
    follower followers[FOLLOWERS];
    gate_model model;
} gate_walk;

static bool accepted(gate_walk *walk, unsigned call, ag_status status, status_set problems)
{
    static const char *const names[] = {"create", "open page", "make sprite", "adopt", "begin"};
    return succeeded(walk->series, call, names[call], status, problems, 0);
}

static void open_page(gate_walk *walk)
{
    if (gate_stats(&walk->host).pages >= walk->most_pages)
        return;
    uint32_t longest = rng_chance(&walk->random, 20) ? 300 : 40;
    uint32_t width = rng_below(&walk->random, longest),
             height = rng_between(&walk->random, 8, longest);
    ag_page page;
    ag_status status = ag_gate_open_page(walk->host.gate, width, height, &page);
    if (accepted(walk, GATE_OPEN_PAGE, status, width ? 0 : ONLY(AG_BAD_ARGUMENT))) {
        REQUIRE(page.width == width && page.height == height);
        model_open_page(&walk->model, page);
    }
}

static void close_page(gate_walk *walk)
{
    const model_page *page = pick_page(&walk->model, &walk->random);
    uint32_t id = page ? page->page.id : 0;
    expect(walk->series, "close page", ag_gate_close_page(walk->host.gate, id),
           model_close_page(&walk->model, id));
}

static void make_sprite(gate_walk *walk)
{
    if (walk->model.shown.count >= MOST_SPRITES)
        return;
    /* Handles that are never used spread the others over several nodes of the tree. */
    uint32_t luck = rng_below(&walk->random, 1000);
    ag_sprite sprite;
    ag_status status = ag_gate_make_sprite(walk->host.gate, &sprite);
    for (unsigned skip = luck < 4 ? 4096 : luck < 100 ? 50 : 0; skip && status == AG_OK; skip--)
        status = ag_gate_make_sprite(walk->host.gate, &sprite);
    if (accepted(walk, GATE_MAKE_SPRITE, status, 0))
        model_make_sprite(&walk->model, sprite);
}

static void narrate_plan(const ag_entry *entries, size_t count)
{
    for (const ag_entry *e = entries; e < entries + count; e++)
        narrate("  kind %d, sprite %" PRIx64 ", from %u (%u,%u), to %u (%u,%u %ux%u), tag %u",
                e->kind, e->sprite.bits, e->from_page, e->from.x, e->from.y, e->to_page, e->to.x,
                e->to.y, e->to.width, e->to.height, e->tag);
}

static void begin_plan(gate_walk *walk, const ag_entry *entries, size_t count)
{
    narrate_plan(entries, count);
    ag_ticket ticket;
    status_set problems = model_plan_problems(&walk->model, entries, count);
    if (accepted(walk, GATE_BEGIN, ag_gate_begin(walk->host.gate, entries, count, &ticket),
                 problems))
        model_begin(&walk->model, entries, count, ticket);
}

static void begin(gate_walk *walk)
{
    ag_entry entries[MODEL_PLAN];
    begin_plan(walk, entries, draw_plan(&walk->model, &walk->random, false, entries));
}

static void adopt(gate_walk *walk)
{
    ag_entry entries[MODEL_PLAN];
    size_t count = draw_plan(&walk->model, &walk->random, true, entries);
    narrate_plan(entries, count);
    status_set problems = model_plan_problems(&walk->model, entries, count);
    if (accepted(walk, GATE_ADOPT, ag_gate_adopt(walk->host.gate, entries, count), problems))
        model_adopt(&walk->model, entries, count);
}

static ag_report draw_report(rng *random)
{
    uint32_t luck = rng_below(random, 100);
    return luck < 70   ? AG_REPORT_FINISHED
           : luck < 90 ? AG_REPORT_ORDERED
           : luck < 95 ? AG_REPORT_FAILED
                       : AG_REPORT_CANCELLED;
}

static model_ticket *draw_ticket(gate_walk *walk)
{
    model_ticket *ticket = pick_ticket(&walk->model, &walk->random);
    if (ticket)
        narrate("  ticket %" PRIu64, AG_TICKET_GENERATION(ticket->ticket));
    return ticket;
}

static void report(gate_walk *walk)
{
    model_ticket *ticket = draw_ticket(walk);
    if (!ticket)
        return;
    ag_report what = draw_report(&walk->random);
    ag_sprite sprites[3];
    size_t count = rng_below(&walk->random, COUNT_OF(sprites) + 1);
    for (size_t i = 0; i < count; i++) {
        sprites[i] = rng_chance(&walk->random, 5)
                         ? pick_sprite(&walk->model, &walk->random)
                         : ticket->entries[rng_below(&walk->random, ticket->count)].entry.sprite;
        narrate("  sprite %" PRIx64, sprites[i].bits);
    }
    narrate("  report %d", what);
    const ag_sprite *named = count ? sprites : NULL;
    if (count == 1)
        expect(walk->series, "report",
               ag_gate_report(walk->host.gate, ticket->ticket, *sprites, what),
               model_report(&walk->model, ticket, *sprites, what));
    else
        expect(walk->series, "report batch",
               ag_gate_report_batch(walk->host.gate, ticket->ticket, named, count, what),
               model_report_batch(&walk->model, ticket, named, count, what));
}

static void commit_ticket(gate_walk *walk, model_ticket *ticket)
{
    size_t attempts = walk->host.allocator.attempts;
    expect(walk->series, "commit", ag_gate_try_commit(walk->host.gate, ticket->ticket),
           model_try_commit(&walk->model, ticket));
    REQUIRE_EQUAL(walk->host.allocator.attempts, attempts);
}

static void end_ticket(gate_walk *walk)
{
    model_ticket *ticket = draw_ticket(walk);
    if (ticket && rng_chance(&walk->random, 95))
        commit_ticket(walk, ticket);
    else if (ticket)
        expect(walk->series, "abort", ag_gate_abort(walk->host.gate, ticket->ticket),
               model_abort(&walk->model, ticket));
}

static void reclaim(gate_walk *walk)
{
    expect(walk->series, "reclaim", ag_gate_reclaim(walk->host.gate), ONLY(AG_OK));
    walk->model.reclaimed_epoch = walk->model.epoch;
}

static void take_freed(gate_walk *walk)
{
    ag_freed freed[12];
    size_t capacity = rng_between(&walk->random, 1, COUNT_OF(freed));
    size_t count = ag_gate_take_freed(walk->host.gate, freed, capacity);
    narrate("take freed: %zu of %zu", count, capacity);
    REQUIRE(count <= capacity);
    for (size_t i = 0; i < count; i++)
        model_take_freed(&walk->model, &freed[i]);
    REQUIRE(count == capacity || !model_has_freed(&walk->model));
}

static void release(model_hold *hold)
{
    ag_snapshot_release(hold->snapshot);
    hold->snapshot = NULL;
}

static void look_up_many(gate_walk *walk, const ag_snapshot *snapshot)
{
    ag_sprite sprites[SCENE_SPRITES];
    size_t count = rng_below(&walk->random, SCENE_SPRITES);
    for (size_t i = 0; i < count; i++)
        sprites[i] =
            walk->model.sprites[rng_below(&walk->random, walk->model.sprite_count + 1)].sprite;
    require_batch_agrees(snapshot, sprites, count);
}

static void hold_or_release(gate_walk *walk)
{
    model_hold *hold = &walk->model.holds[rng_below(&walk->random, MODEL_HOLDS)];
    if (hold->snapshot) {
        narrate("release epoch %" PRIu64, hold->epoch);
        expect(walk->series, "destroy", ag_gate_destroy(walk->host.gate), ONLY(AG_BUSY));
        look_up_many(walk, hold->snapshot);
        check_held_snapshot(hold->snapshot, &hold->shown, &walk->followers[0]);
        release(hold);
    } else {
        narrate("hold epoch %" PRIu64, walk->model.epoch);
        hold->snapshot = ag_snapshot_acquire(ag_gate_mapping(walk->host.gate));
        hold->epoch = walk->model.epoch;
        hold->shown = walk->model.shown;
        check_held_snapshot(hold->snapshot, &hold->shown, &walk->followers[1]);
    }
}

static void check_snapshot(gate_walk *walk, const ag_snapshot *snapshot, uint64_t epoch,
                           scene *shown)
{
    REQUIRE_EQUAL(ag_snapshot_epoch(snapshot), epoch);
    require_snapshot_shows(snapshot, shown);
    for (size_t i = 0; i < walk->model.sprite_count; i++) {
        const model_sprite *sprite = &walk->model.sprites[i];
        if (scene_find(shown, sprite->sprite))
            continue;
        ag_location location;
        REQUIRE_STATUS(ag_snapshot_lookup(snapshot, sprite->sprite, &location),
                       sprite->removed ? AG_STALE_HANDLE : AG_PENDING);
        uint8_t flags = sprite->removed ? AG_LOCATION_GONE : AG_LOCATION_PENDING;
        require_same_location(&location, &(ag_location){.flags = flags});
    }
}

static void check_everything(gate_walk *walk)
{
    gate_model *model = &walk->model;
    ag_gate_stats stats = gate_stats(&walk->host);
    gate_validate(&walk->host);
    model_check_stats(model, &stats);
    REQUIRE_EQUAL(stats.memory_bytes, walk->host.allocator.live_bytes);

    check_snapshot(walk, newest_snapshot(ag_gate_mapping(walk->host.gate)), model->epoch,
                   &model->shown);
    model_hold *hold = &model->holds[rng_below(&walk->random, MODEL_HOLDS)];
    if (hold->snapshot)
        check_snapshot(walk, hold->snapshot, hold->epoch, &hold->shown);
}

static void take_step(gate_walk *walk)
{
    static const struct {
        uint32_t percent;
        void (*call)(gate_walk *walk);
    } calls[] = {{4, open_page},  {1, close_page},     {8, make_sprite}, {16, begin},
                 {2, adopt},      {30, report},        {20, end_ticket}, {5, reclaim},
                 {8, take_freed}, {6, hold_or_release}};
    CALL_ONE_OF(calls, walk);
    check_everything(walk);
}

static void finish_ticket(gate_walk *walk, model_ticket *ticket)
{
    expect(walk->series, "report batch",
           ag_gate_report_batch(walk->host.gate, ticket->ticket, NULL, 0, AG_REPORT_FINISHED),
           model_report_batch(&walk->model, ticket, NULL, 0, AG_REPORT_FINISHED));
    commit_ticket(walk, ticket);
}

static void require_all_comes_back(gate_walk *walk)
{
    gate_model *model = &walk->model;
    for (size_t i = 0; i < model->ticket_count; i++)
        finish_ticket(walk, &model->tickets[i]);
    while (model->shown.count) {
        ag_entry entry = {.sprite = model->shown.sprites[0].sprite, .kind = AG_ENTRY_REMOVE};
        begin_plan(walk, &entry, 1);
        finish_ticket(walk, &model->tickets[model->ticket_count - 1]);
    }
    for (size_t i = 0; i < model->page_count; i++) {
        uint32_t id = model->pages[i].page.id;
        expect(walk->series, "close page", ag_gate_close_page(walk->host.gate, id),
               model_close_page(model, id));
    }
    reclaim(walk);
    do
        take_freed(walk);
    while (model_has_freed(model));
    check_everything(walk);
    REQUIRE_EQUAL(gate_stats(&walk->host).total_area, 0);
    REQUIRE_EQUAL(gate_stats(&walk->host).retired_bytes, 0);
}

static void use_gate(gate_walk *walk)
{
    for (unsigned step = 0; begin_step(walk->series, step, &walk->random); step++)
        take_step(walk);
    for (size_t i = 0; i < MODEL_HOLDS; i++)
        release(&walk->model.holds[i]);
    if (rng_chance(&walk->random, 70)) /* the others are destroyed with all they have */
        require_all_comes_back(walk);
    for (size_t i = 0; i < FOLLOWERS; i++)
        follower_release(&walk->followers[i]);
}

void walk_gate(walk_series *series)
{
    gate_walk *walk = must_allocate(1, sizeof *walk);
    walk->random = (rng){rng_mix(series->seed)};
    walk->series = series;
    walk->most_pages = series->seed % 4 ? 4 : 16;
    counting_allocator_init(&walk->host.allocator);
    watch_allocator(series, &walk->host.allocator);

    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = &walk->host.allocator.hooks};
    if (accepted(walk, GATE_CREATE, ag_gate_create(&desc, &walk->host.gate), 0)) {
        use_gate(walk);
        counting_allocator_fail_from(&walk->host.allocator, 1);
        REQUIRE_OK(ag_gate_destroy(walk->host.gate));
    }
    REQUIRE(counting_allocator_is_clean(&walk->host.allocator));
    series->any_failed = walk->host.allocator.failures > 0;
    free(walk);
}
