/* Readers at work while the roots, the table of pages and the table of handles are replaced by
 * larger ones. The stress keeps its atlases too small for that. */
#include "support/testing.h"
#include <sched.h>
#include <stdatomic.h>

enum { PAGES = 80, PER_PAGE = 256, READERS = 3 };

typedef struct shared {
    const ag_mapping *mapping;
    ag_sprite sprites[PAGES * PER_PAGE];
    atomic_uint made, checked, wrong;
    atomic_bool done;
} shared;

/* Page p comes with epoch p + 1, is p + 1 texels high, and has a row of sprites of one texel. */
static bool is_right(const ag_snapshot *snapshot, ag_sprite sprite, uint32_t number)
{
    ag_location at;
    ag_status status = ag_snapshot_lookup(snapshot, sprite, &at);
    uint32_t page = number / PER_PAGE;
    if (page >= ag_snapshot_epoch(snapshot))
        return status == AG_PENDING;
    return status == AG_OK && at.page_index == page && at.rect.x == number % PER_PAGE &&
           at.v1 == 1.0f / (float)(page + 1);
}

static void *read_until_done(void *argument)
{
    shared *all = argument;
    while (!all->done) {
        const ag_snapshot *snapshot = ag_snapshot_acquire(all->mapping);
        sched_yield();
        for (uint32_t number = 0, made = all->made; number < made; number += 61)
            all->wrong += !is_right(snapshot, all->sprites[number], number);
        ag_snapshot_release(snapshot);
        all->checked++;
    }
    return NULL;
}

static void add_page(ag_gate *gate, shared *all, uint32_t height)
{
    ag_page page;
    ag_entry entries[PER_PAGE];
    assert_ok(ag_gate_open_page(gate, PER_PAGE, height, &page));
    for (uint32_t x = 0; x < PER_PAGE; x++) {
        ag_sprite *sprite = &all->sprites[all->made];
        assert_ok(ag_gate_make_sprite(gate, sprite));
        all->made++;
        entries[x] = (ag_entry){*sprite, AG_ENTRY_UPLOAD, .to_page = page.id, .to = {x, 0, 1, 1}};
    }
    assert_ok(ag_gate_adopt(gate, entries, PER_PAGE));
}

TEST(readers_are_right_while_every_table_grows)
{
    shared *all = must_allocate(1, sizeof *all);
    ag_gate *gate;
    assert_ok(ag_gate_create(NULL, &gate));
    all->mapping = ag_gate_mapping(gate);
    pthread_t readers[READERS];
    for (size_t at = 0; at < READERS; at++)
        readers[at] = start_thread(read_until_done, all);
    for (uint32_t page = 0; page < PAGES; page++) {
        add_page(gate, all, page + 1);
        assert_ok(ag_gate_reclaim(gate));
        assert_int_equal(ag_gate_take_freed(gate, &(ag_freed){0}, 1), 0);
        for (uint32_t checked = all->checked; all->checked == checked;)
            sched_yield();
    }
    all->done = true;
    for (size_t at = 0; at < READERS; at++)
        pthread_join(readers[at], NULL);
    assert_int_equal(all->wrong, 0);
    assert_ok(ag_gate_destroy(gate));
    free(all);
}
