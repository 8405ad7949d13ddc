/* Hosts that hold on for ever, stall, or pass a gate names that are not its own. */
#include "support/forgery.h"
#include "support/parked_reader.h"
#include "support/scene.h"
#include "support/testing.h"

enum { SIDE = 4, ROWS = 200, COLUMNS = 1024 };

static ag_rect cell(uint32_t row, uint32_t column)
{
    return (ag_rect){column * SIDE, row * SIDE, SIDE, SIDE};
}

static ag_status remove_at_once(gate_host *g, ag_sprite sprite)
{
    return ag_gate_adopt(g->gate, &(ag_entry){.sprite = sprite, .kind = AG_ENTRY_REMOVE}, 1);
}

/* A sprite starts in column 0, and moves along its row. The hero's is the first. */
static gate_host *start(void)
{
    gate_host *g = gate_host_create(COLUMNS * SIDE, ROWS * SIDE);
    g->hero = gate_adopt(g, cell(0, 0));
    gate_free_all(g);
    return g;
}

#define ROW_TEST(name) FIXTURE_TEST(name, gate_host *g, start(), gate_host_destroy)

static ag_ticket begin_move(gate_host *g, ag_sprite sprite, uint32_t column)
{
    return gate_begin(g, gate_move(g, sprite, column * SIDE, locate(g->mapping, sprite).rect.y));
}

ROW_TEST(snapshot_held_through_100000_commits_costs_only_what_it_shows)
{
    ag_sprite sprites[ROWS] = {g->hero};
    for (uint32_t row = 1; row < ROWS; row++)
        sprites[row] = gate_adopt(g, cell(row, 0));
    gate_free_all(g);
    const ag_snapshot *held = ag_snapshot_acquire(g->mapping);
    scene shown;
    scene_read(&shown, held);

    size_t warm_bytes = 0;
    for (uint32_t round = 0; round < 100000 / SLOWDOWN / ROWS; round++) {
        for (uint32_t row = 0; row < ROWS; row++)
            gate_finish(g, begin_move(g, sprites[row], 1 + round % 2));
        REQUIRE_EQUAL(gate_free_all(g), round ? ROWS : 0);
        REQUIRE_EQUAL(gate_stats(g).waiting_area, scene_area(&shown));
        if (round == 10)
            warm_bytes = g->allocator.peak_bytes;
    }
    REQUIRE_EQUAL(g->allocator.peak_bytes, warm_bytes);
    require_snapshot_shows(held, &shown);
    REQUIRE_STATUS(ag_gate_destroy(g->gate), AG_BUSY);

    ag_snapshot_release(held);
    REQUIRE_EQUAL(gate_free_all(g), ROWS);
}

ROW_TEST(parked_reader_stalls_no_commit_and_keeps_what_it_sees)
{
    g->effect = gate_adopt(g, cell(1, 0));
    gate_free_all(g);
    parked_reader reader;
    park_reader(&reader, g->mapping);
    scene shown;
    scene_read(&shown, reader.snapshot);

    uint64_t retired_bytes = 0;
    for (uint32_t column = 1; column < COLUMNS; column++) {
        gate_finish(g, begin_move(g, g->hero, column));
        REQUIRE_EQUAL(ag_gate_take_freed(g->gate, &(ag_freed){0}, 1), 0);
        REQUIRE(gate_stats(g).retired_bytes > retired_bytes);
        retired_bytes = gate_stats(g).retired_bytes;
    }
    require_snapshot_shows(reader.snapshot, &shown);

    unpark_reader(&reader);
    REQUIRE_EQUAL(gate_free_all(g), COLUMNS - 1);
    REQUIRE_EQUAL(gate_stats(g).retired_bytes, 0);
}

ROW_TEST(calls_that_wait_are_refused_inside_any_gates_section)
{
    gate_host *other = start();
    const ag_snapshot *outer = ag_read_begin(other->mapping);
    ag_read_end(ag_read_begin(g->mapping));
    gate_finish(g, begin_move(g, g->hero, 1));
    ag_status reclaimed = ag_gate_reclaim(g->gate), destroyed = ag_gate_destroy(g->gate);
    ag_read_end(outer);

    REQUIRE_STATUS(reclaimed, AG_WOULD_DEADLOCK);
    REQUIRE_STATUS(destroyed, AG_WOULD_DEADLOCK);
    REQUIRE_EQUAL(gate_free_all(g), 1);
    gate_host_destroy(other);
}

/* `ticket` is pending, with one copy out. */
static void require_sprite_refused(gate_host *g, ag_ticket ticket, ag_sprite sprite)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(g->mapping);
    ag_location location;
    REQUIRE_STATUS(ag_snapshot_lookup(snapshot, sprite, &location), AG_STALE_HANDLE);
    REQUIRE_EQUAL(ag_snapshot_lookup_batch(snapshot, &sprite, 1, &location), 0);
    require_same_location(&location, &(ag_location){.flags = AG_LOCATION_GONE});
    ag_snapshot_release(snapshot);

    REQUIRE_STATUS(remove_at_once(g, sprite), AG_STALE_HANDLE);
    ag_entry upload = {.sprite = sprite, .kind = AG_ENTRY_UPLOAD};
    REQUIRE_STATUS(ag_gate_begin(g->gate, &upload, 1, &(ag_ticket){0}), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_gate_report(g->gate, ticket, sprite, AG_REPORT_FINISHED), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_gate_report_batch(g->gate, ticket, &sprite, 1, AG_REPORT_FAILED),
                   AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_gate_try_commit(g->gate, ticket), AG_INCOMPLETE);
}

static void require_ticket_refused(gate_host *g, ag_ticket ticket)
{
    REQUIRE_STATUS(ag_gate_report(g->gate, ticket, g->hero, AG_REPORT_FINISHED), AG_STALE_TICKET);
    REQUIRE_STATUS(ag_gate_report_batch(g->gate, ticket, NULL, 0, AG_REPORT_FAILED),
                   AG_STALE_TICKET);
    REQUIRE_STATUS(ag_gate_try_commit(g->gate, ticket), AG_STALE_TICKET);
    REQUIRE_STATUS(ag_gate_abort(g->gate, ticket), AG_STALE_TICKET);
}

ROW_TEST(forged_and_foreign_handles_and_tickets_are_refused)
{
    gate_host *twin = start(); /* with the same history, so their names differ only in the tag */
    ag_ticket ticket = begin_move(g, g->hero, 1);
    require_ticket_refused(g, begin_move(twin, twin->hero, 1));
    require_sprite_refused(g, ticket, twin->hero);
    gate_host_destroy(twin);

    require_ticket_refused(g, (ag_ticket){0});
    require_sprite_refused(g, ticket, (ag_sprite){0});
    for (unsigned i = 0; i < FORGERIES; i++) {
        require_ticket_refused(g, (ag_ticket){forge(ticket.bits, i)});
        require_sprite_refused(g, ticket, (ag_sprite){forge(g->hero.bits, i)});
    }
    REQUIRE_OK(ag_gate_report(g->gate, ticket, g->hero, AG_REPORT_FINISHED));
    REQUIRE_OK(ag_gate_try_commit(g->gate, ticket));
}

ROW_TEST(only_the_last_256_failed_tickets_are_remembered)
{
    ag_ticket tickets[300];
    for (uint32_t i = 0; i < COUNT_OF(tickets); i++) {
        tickets[i] = begin_move(g, g->hero, i + 1);
        REQUIRE_OK(ag_gate_report(g->gate, tickets[i], g->hero, AG_REPORT_FAILED));
    }
    for (size_t i = 0; i < COUNT_OF(tickets); i++)
        REQUIRE_STATUS(ag_gate_try_commit(g->gate, tickets[i]),
                       i + 256 < COUNT_OF(tickets) ? AG_STALE_TICKET : AG_COPY_FAILED);
}

TEST(page_ids_are_never_reused_up_to_the_limit_of_pages)
{
    gate_host *g = gate_host_create(SIDE, SIDE);
    static ag_page pages[AG_MAX_PAGES];
    pages[0] = g->page;
    for (uint32_t index = 1; index < AG_MAX_PAGES; index++)
        REQUIRE_OK(ag_gate_open_page(g->gate, SIDE, SIDE, &pages[index]));
    rng random = {1};
    for (uint32_t last_id = pages[AG_MAX_PAGES - 1].id, round = 0; round < 2000 / SLOWDOWN;
         round++) {
        uint32_t index = rng_below(&random, AG_MAX_PAGES), old_id = pages[index].id;
        REQUIRE_OK(ag_gate_close_page(g->gate, old_id));
        REQUIRE_STATUS(ag_gate_open_page(g->gate, SIDE, SIDE, &g->page), AG_LIMIT);
        REQUIRE_EQUAL(gate_free_all(g), 1);
        REQUIRE_OK(ag_gate_open_page(g->gate, SIDE, SIDE, &pages[index]));
        REQUIRE(pages[index].index == index && pages[index].id > last_id);
        REQUIRE_STATUS(ag_gate_close_page(g->gate, old_id), AG_STALE_HANDLE);
        last_id = pages[index].id;
    }
    gate_host_destroy(g);
}

ROW_TEST(slot_is_retired_when_its_generations_run_out)
{
    g->effect = gate_adopt(g, cell(1, 0));
    gate_free_all(g);
    ag_ticket ticket = begin_move(g, g->hero, 1);
    ag_sprite first = g->effect;
    REQUIRE_OK(remove_at_once(g, first));
    ag_sprite sprite = wear_out_slot(g->mapping, 4);

    unsigned uses_left = 0;
    for (int i = 0; i < 8; i++) {
        gate_free_all(g);
        ag_sprite next = gate_adopt(g, cell(1, 0));
        uses_left += AG_SPRITE_SLOT(next) == AG_SPRITE_SLOT(first);
        require_sprite_refused(g, ticket, first);
        require_sprite_refused(g, ticket, sprite);
        REQUIRE_AT(locate(g->mapping, next), 0, SIDE);
        REQUIRE_OK(remove_at_once(g, next));
        sprite = next;
    }
    REQUIRE_EQUAL(uses_left, 4);
}
