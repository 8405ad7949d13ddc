/* Memory comes back in slices, and nobody who follows the changes is misled by that. */
#include "cells.h"
#include "support/rng.h"

enum { MANY = 60000, FEW = 1024, MOST_TICKS = 600 };
/* A pool cools by bytes, and its blocks are smaller where pointers are. */
enum { MOST_BLOCKS_A_TICK = sizeof(void *) == 8 ? 1000 : 1100 };

static bool tick(gate_host *g)
{
    size_t blocks = g->allocator.live_blocks;
    bool has_more = ag_gate_trim(g->gate);
    gate_free_all(g);
    assert_in_range(blocks, 0, g->allocator.live_blocks + MOST_BLOCKS_A_TICK);
    return has_more;
}

static void trim_all(gate_host *g)
{
    for (int ticks = 0; tick(g); ticks++)
        assert_true(ticks < MOST_TICKS);
    gate_validate(g);
}

static size_t count_changes(const gate_host *g, uint64_t since)
{
    const ag_snapshot *snapshot = hold(g);
    size_t count = 0;
    ag_sprite_info change;
    for (uint32_t cursor = 0; ag_snapshot_changes(snapshot, since, &cursor, &change, 1);)
        count++;
    ag_snapshot_release(snapshot);
    return count;
}

CELLS_TEST(an_emptied_gate_shrinks_and_then_stops_committing, 2048)
{
    ag_sprite *sprites = show_many(g, MANY);
    gate_free_all(g);
    uint64_t full = gate_stats(g).memory_bytes;
    assert_true(full < 64 * MANY);
    remove_many(g, sprites, MANY - 1);
    gate_free_all(g);
    uint64_t emptied = gate_stats(g).epoch;
    trim_all(g);
    assert_true(gate_stats(g).memory_bytes < full / 10);
    assert_int_equal(count_changes(g, emptied), 0);
    assert_int_equal(count_changes(g, 0), 1);

    ag_placement last;
    assert_true(ag_gate_inspect(g->gate, AG_SPRITE_SLOT(sprites[MANY - 1]), &last));
    assert_int_equal(last.tag, MANY - 1);
    size_t attempts = g->allocator.attempts;
    uint64_t epoch = gate_stats(g).epoch;
    for (int ticks = 0; ticks < MOST_TICKS; ticks++)
        assert_false(tick(g));
    assert_int_equal(gate_stats(g).epoch, epoch);
    assert_int_equal(g->allocator.attempts, attempts);
    test_free(sprites);
}

CELLS_TEST(a_gate_shrinks_while_a_few_changes_go_on, 2048)
{
    ag_sprite *sprites = show_many(g, MANY);
    uint64_t full = gate_stats(g).memory_bytes;
    remove_many(g, sprites, MANY);
    gate_free_all(g);
    for (int ticks = 0; ticks < MOST_TICKS; ticks++) {
        ag_sprite brief = show_one(g, 0);
        remove_many(g, &brief, 1);
        tick(g);
    }
    assert_true(gate_stats(g).memory_bytes < full / 4);
    test_free(sprites);
}

CELLS_TEST(pruning_spares_held_snapshots_pending_tickets_and_hidden_sprites, 512)
{
    ag_sprite *sprites = show_many(g, FEW);
    remove_many(g, sprites, FEW - 1);
    const ag_snapshot *held = hold(g);
    assert_ok(ag_gate_hide_all(g->gate));
    gate_free_all(g);
    ag_entry entry = upload_to(g, 0);
    ag_ticket ticket = gate_begin(g, entry);
    uint64_t epoch = gate_stats(g).epoch;
    trim_all(g);
    assert_true(gate_stats(g).epoch > epoch);

    gate_finish(g, ticket);
    const ag_snapshot *newest = hold(g);
    ag_location at;
    assert_ok(ag_snapshot_lookup(newest, entry.sprite, &at));
    assert_status(ag_snapshot_lookup(newest, sprites[40], &at), AG_STALE_HANDLE);
    assert_status(ag_snapshot_lookup(held, sprites[40], &at), AG_STALE_HANDLE);
    assert_int_equal(ag_sprite_in(newest, FEW - 1).bits, sprites[FEW - 1].bits);
    ag_snapshot_release(newest);
    ag_snapshot_release(held);
    test_free(sprites);
}

CELLS_TEST(a_sweep_without_memory_goes_on_when_there_is_some, 512)
{
    ag_sprite *sprites = show_many(g, FEW);
    remove_many(g, sprites, FEW);
    counting_allocator_fail_from(&g->allocator, 1);
    for (int ticks = 0; ticks < MOST_TICKS; ticks++)
        assert_true(ag_gate_trim(g->gate));
    assert_true(counting_allocator_stop_failing(&g->allocator));
    trim_all(g);
    assert_int_equal(ag_mapping_newest(g->mapping)->leaf_count, 0);
    test_free(sprites);
}

CELLS_TEST(a_follower_of_any_age_catches_up_across_pruning, 512)
{
    follower followers[8] = {0};
    ag_sprite sprites[FEW] = {0};
    rng random = {1};
    uint64_t prunings = 0;
    for (int round = 0; round < 200; round++) {
        uint32_t first = rng_between(&random, 0, FEW - 1), end = rng_between(&random, first, FEW);
        bool adds = rng_chance(&random, 30);
        for (uint32_t cell = first; cell < end; cell++) {
            if (adds && !sprites[cell].bits) {
                sprites[cell] = show_one(g, cell);
            } else if (!adds && sprites[cell].bits) {
                remove_many(g, &sprites[cell], 1);
                sprites[cell].bits = 0;
            }
        }
        gate_free_all(g);
        uint64_t epoch = gate_stats(g).epoch;
        for (uint32_t ticks = rng_between(&random, 1, 80); ticks; ticks--)
            tick(g);
        prunings += gate_stats(g).epoch - epoch;

        const ag_snapshot *snapshot = hold(g);
        follower_catch_up(&followers[rng_below(&random, COUNT_OF(followers))], snapshot);
        ag_snapshot_release(snapshot);
    }
    assert_true(prunings > 10);
    for (size_t at = 0; at < COUNT_OF(followers); at++)
        follower_release(&followers[at]);
}

/* Forges the passing of that many commits. */
static void skip_epochs(gate_host *g, uint64_t count)
{
    gate_free_all(g);
    ag_mapping *mapping = ag_gate_own_mapping(g->gate);
    ag_mapping_newest(mapping)->epoch += count;
    mapping->grace.newest += count;
}

GATE_TEST(a_region_older_than_32_bits_of_epochs_is_kept_for_its_holder)
{
    const ag_snapshot *held = hold(g);
    gate_adopt(g, (ag_rect){128, 0, 8, 8});
    skip_epochs(g, UINT64_C(1) << 32);
    gate_adopt(g, (ag_rect){136, 0, 8, 8});
    remove_many(g, &g->hero, 1);
    assert_int_equal(gate_reclaim(g), 0);
    ag_snapshot_release(held);
    assert_int_equal(gate_reclaim(g), HERO_AREA);
}
