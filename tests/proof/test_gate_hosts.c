/* Hosts that hold on for ever, stall, or pass a gate names that are not its own. */
#include "atlasgate/gate.h"
#include "forgery.h"
#include "groups.h"
#include "parked_reader.h"
#include "require.h"
#include "scene.h"
#include "support/counting_allocator.h"

enum { SIDE = 4, ROWS = 200, COLUMNS = 1024 };

/* Sprite i starts in column 0 of row i, and moves along its row. */
typedef struct fixture {
    counting_allocator allocator;
    ag_gate *gate;
    ag_page page;
    ag_sprite sprites[ROWS];
    uint32_t columns[ROWS];
} fixture;

static ag_rect cell(uint32_t row, uint32_t column)
{
    return (ag_rect){column * SIDE, row * SIDE, SIDE, SIDE};
}

static ag_sprite adopt_in_row(fixture *f, uint32_t row)
{
    ag_entry entry = {.kind = AG_ENTRY_UPLOAD, .to_page = f->page.id, .to = cell(row, 0)};
    REQUIRE_OK(ag_gate_make_sprite(f->gate, &entry.sprite));
    REQUIRE_OK(ag_gate_adopt(f->gate, &entry, 1));
    return entry.sprite;
}

static ag_status remove_at_once(fixture *f, ag_sprite sprite)
{
    return ag_gate_adopt(f->gate, &(ag_entry){.sprite = sprite, .kind = AG_ENTRY_REMOVE}, 1);
}

static size_t collect(fixture *f)
{
    ag_freed freed[64];
    size_t total = 0, count;
    REQUIRE_OK(ag_gate_reclaim(f->gate));
    while ((count = ag_gate_take_freed(f->gate, freed, COUNT_OF(freed))))
        total += count;
    return total;
}

static void start(fixture *f, uint32_t rows)
{
    memset(f, 0, sizeof *f);
    counting_allocator_init(&f->allocator);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = &f->allocator.hooks};
    REQUIRE_OK(ag_gate_create(&desc, &f->gate));
    REQUIRE_OK(ag_gate_open_page(f->gate, COLUMNS * SIDE, ROWS * SIDE, &f->page));
    for (uint32_t row = 0; row < rows; row++)
        f->sprites[row] = adopt_in_row(f, row);
    collect(f);
}

static void finish(fixture *f)
{
    REQUIRE_OK(ag_gate_destroy(f->gate));
    REQUIRE(counting_allocator_is_clean(&f->allocator));
}

static ag_gate_stats stats_of(const fixture *f)
{
    ag_gate_stats stats = {.struct_size = sizeof stats};
    REQUIRE_OK(ag_gate_get_stats(f->gate, &stats));
    return stats;
}

static ag_ticket begin_move(fixture *f, uint32_t row, uint32_t column)
{
    ag_entry entry = {.sprite = f->sprites[row],
                      .kind = AG_ENTRY_MOVE,
                      .from_page = f->page.id,
                      .from = cell(row, f->columns[row]),
                      .to_page = f->page.id,
                      .to = cell(row, column)};
    ag_ticket ticket;
    REQUIRE_OK(ag_gate_begin(f->gate, &entry, 1, &ticket));
    return ticket;
}

static void move(fixture *f, uint32_t row, uint32_t column)
{
    ag_ticket ticket = begin_move(f, row, column);
    REQUIRE_OK(ag_gate_report(f->gate, ticket, f->sprites[row], AG_REPORT_FINISHED));
    REQUIRE_OK(ag_gate_try_commit(f->gate, ticket));
    f->columns[row] = column;
}

static void snapshot_held_through_100000_commits_costs_only_what_it_shows(void **state)
{
    (void)state;
    fixture f;
    start(&f, ROWS);
    const ag_snapshot *held = ag_snapshot_acquire(ag_gate_mapping(f.gate));
    scene shown;
    scene_read(&shown, held);

    size_t warm_bytes = 0;
    for (uint32_t round = 0; round < 100000 / SLOWDOWN / ROWS; round++) {
        for (uint32_t row = 0; row < ROWS; row++)
            move(&f, row, 1 + round % 2);
        REQUIRE_EQUAL(collect(&f), round ? ROWS : 0);
        REQUIRE_EQUAL(stats_of(&f).waiting_area, scene_area(&shown));
        if (round == 10)
            warm_bytes = f.allocator.peak_bytes;
    }
    REQUIRE_EQUAL(f.allocator.peak_bytes, warm_bytes);
    require_snapshot_shows(held, &shown);
    REQUIRE_STATUS(ag_gate_destroy(f.gate), AG_BUSY);

    ag_snapshot_release(held);
    REQUIRE_EQUAL(collect(&f), ROWS);
    finish(&f);
}

static void parked_reader_stalls_no_commit_and_keeps_what_it_sees(void **state)
{
    (void)state;
    fixture f;
    start(&f, 2);
    parked_reader reader;
    park_reader(&reader, ag_gate_mapping(f.gate));
    scene shown;
    scene_read(&shown, reader.snapshot);

    uint64_t retired_bytes = 0;
    for (uint32_t column = 1; column < COLUMNS; column++) {
        move(&f, 0, column);
        REQUIRE_EQUAL(ag_gate_take_freed(f.gate, &(ag_freed){0}, 1), 0);
        REQUIRE(stats_of(&f).retired_bytes > retired_bytes);
        retired_bytes = stats_of(&f).retired_bytes;
    }
    require_snapshot_shows(reader.snapshot, &shown);

    unpark_reader(&reader);
    REQUIRE_EQUAL(collect(&f), COLUMNS - 1);
    REQUIRE_EQUAL(stats_of(&f).retired_bytes, 0);
    finish(&f);
}

static void calls_that_wait_are_refused_inside_any_gates_section(void **state)
{
    (void)state;
    fixture f, other;
    start(&f, 1);
    start(&other, 1);
    const ag_snapshot *outer = ag_read_begin(ag_gate_mapping(other.gate));
    ag_read_end(ag_read_begin(ag_gate_mapping(f.gate)));
    move(&f, 0, 1);
    ag_status reclaimed = ag_gate_reclaim(f.gate), destroyed = ag_gate_destroy(f.gate);
    ag_read_end(outer);

    REQUIRE_STATUS(reclaimed, AG_WOULD_DEADLOCK);
    REQUIRE_STATUS(destroyed, AG_WOULD_DEADLOCK);
    REQUIRE_EQUAL(collect(&f), 1);
    finish(&f);
    finish(&other);
}

/* `ticket` is pending, with one copy out. */
static void require_sprite_refused(fixture *f, ag_ticket ticket, ag_sprite sprite)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_gate_mapping(f->gate));
    ag_location location;
    REQUIRE_STATUS(ag_snapshot_lookup(snapshot, sprite, &location), AG_STALE_HANDLE);
    REQUIRE_EQUAL(ag_snapshot_lookup_batch(snapshot, &sprite, 1, &location), 0);
    require_same_location(&location, &(ag_location){.flags = AG_LOCATION_GONE});
    ag_snapshot_release(snapshot);

    REQUIRE_STATUS(remove_at_once(f, sprite), AG_STALE_HANDLE);
    ag_entry upload = {.sprite = sprite, .kind = AG_ENTRY_UPLOAD};
    REQUIRE_STATUS(ag_gate_begin(f->gate, &upload, 1, &(ag_ticket){0}), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_gate_report(f->gate, ticket, sprite, AG_REPORT_FINISHED), AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_gate_report_batch(f->gate, ticket, &sprite, 1, AG_REPORT_FAILED),
                   AG_STALE_HANDLE);
    REQUIRE_STATUS(ag_gate_try_commit(f->gate, ticket), AG_INCOMPLETE);
}

static void require_ticket_refused(fixture *f, ag_ticket ticket)
{
    REQUIRE_STATUS(ag_gate_report(f->gate, ticket, f->sprites[0], AG_REPORT_FINISHED),
                   AG_STALE_TICKET);
    REQUIRE_STATUS(ag_gate_report_batch(f->gate, ticket, NULL, 0, AG_REPORT_FAILED),
                   AG_STALE_TICKET);
    REQUIRE_STATUS(ag_gate_try_commit(f->gate, ticket), AG_STALE_TICKET);
    REQUIRE_STATUS(ag_gate_abort(f->gate, ticket), AG_STALE_TICKET);
}

static void forged_and_foreign_handles_and_tickets_are_refused(void **state)
{
    (void)state;
    fixture f, twin; /* with the same history, so their names differ only in the tag */
    start(&f, 1);
    start(&twin, 1);
    ag_ticket ticket = begin_move(&f, 0, 1);
    require_ticket_refused(&f, begin_move(&twin, 0, 1));
    require_sprite_refused(&f, ticket, twin.sprites[0]);
    finish(&twin);

    require_ticket_refused(&f, (ag_ticket){0});
    require_sprite_refused(&f, ticket, (ag_sprite){0});
    for (unsigned i = 0; i < FORGERIES; i++) {
        require_ticket_refused(&f, (ag_ticket){forge(ticket.bits, i)});
        require_sprite_refused(&f, ticket, (ag_sprite){forge(f.sprites[0].bits, i)});
    }
    REQUIRE_OK(ag_gate_report(f.gate, ticket, f.sprites[0], AG_REPORT_FINISHED));
    REQUIRE_OK(ag_gate_try_commit(f.gate, ticket));
    finish(&f);
}

static void only_the_last_256_failed_tickets_are_remembered(void **state)
{
    (void)state;
    fixture f;
    start(&f, 1);
    ag_ticket tickets[300];
    for (uint32_t i = 0; i < COUNT_OF(tickets); i++) {
        tickets[i] = begin_move(&f, 0, i + 1);
        REQUIRE_OK(ag_gate_report(f.gate, tickets[i], f.sprites[0], AG_REPORT_FAILED));
    }
    for (size_t i = 0; i < COUNT_OF(tickets); i++)
        REQUIRE_STATUS(ag_gate_try_commit(f.gate, tickets[i]),
                       i + 256 < COUNT_OF(tickets) ? AG_STALE_TICKET : AG_COPY_FAILED);
    finish(&f);
}

static void page_ids_are_never_reused_up_to_the_limit_of_pages(void **state)
{
    (void)state;
    fixture f;
    start(&f, 0);
    static ag_page pages[AG_MAX_PAGES];
    pages[0] = f.page;
    for (uint32_t index = 1; index < AG_MAX_PAGES; index++)
        REQUIRE_OK(ag_gate_open_page(f.gate, SIDE, SIDE, &pages[index]));
    rng random = {1};
    for (uint32_t last_id = pages[AG_MAX_PAGES - 1].id, round = 0; round < 2000 / SLOWDOWN;
         round++) {
        uint32_t index = rng_below(&random, AG_MAX_PAGES), old_id = pages[index].id;
        REQUIRE_OK(ag_gate_close_page(f.gate, old_id));
        REQUIRE_STATUS(ag_gate_open_page(f.gate, SIDE, SIDE, &f.page), AG_LIMIT);
        REQUIRE_EQUAL(collect(&f), 1);
        REQUIRE_OK(ag_gate_open_page(f.gate, SIDE, SIDE, &pages[index]));
        REQUIRE(pages[index].index == index && pages[index].id > last_id);
        REQUIRE_STATUS(ag_gate_close_page(f.gate, old_id), AG_STALE_HANDLE);
        last_id = pages[index].id;
    }
    finish(&f);
}

static void slot_is_retired_when_its_generations_run_out(void **state)
{
    (void)state;
    fixture f;
    start(&f, 2);
    ag_ticket ticket = begin_move(&f, 0, 1);
    ag_sprite first = f.sprites[1];
    REQUIRE_OK(remove_at_once(&f, first));
    ag_sprite sprite = wear_out_slot(ag_gate_mapping(f.gate), 4);

    unsigned uses_left = 0;
    for (int i = 0; i < 8; i++) {
        collect(&f);
        ag_sprite next = adopt_in_row(&f, 1);
        uses_left += AG_SPRITE_SLOT(next) == AG_SPRITE_SLOT(first);
        require_sprite_refused(&f, ticket, first);
        require_sprite_refused(&f, ticket, sprite);
        const ag_snapshot *snapshot = ag_snapshot_acquire(ag_gate_mapping(f.gate));
        REQUIRE_OK(ag_snapshot_lookup(snapshot, next, &(ag_location){0}));
        ag_snapshot_release(snapshot);
        REQUIRE_OK(remove_at_once(&f, next));
        sprite = next;
    }
    REQUIRE_EQUAL(uses_left, 4);
    finish(&f);
}

int test_gate_hosts(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshot_held_through_100000_commits_costs_only_what_it_shows),
        cmocka_unit_test(parked_reader_stalls_no_commit_and_keeps_what_it_sees),
        cmocka_unit_test(calls_that_wait_are_refused_inside_any_gates_section),
        cmocka_unit_test(forged_and_foreign_handles_and_tickets_are_refused),
        cmocka_unit_test(only_the_last_256_failed_tickets_are_remembered),
        cmocka_unit_test(page_ids_are_never_reused_up_to_the_limit_of_pages),
        cmocka_unit_test(slot_is_retired_when_its_generations_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
