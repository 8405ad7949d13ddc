/* However much has died, one call frees only as much as it is allowed to. */
#include "cells.h"

enum { SPRITES = 20000, ALLOWANCE = 100, HOLDERS = 1000 };

/* Returns how many regions came free. */
static size_t take_slice(const gate_host *g)
{
    static ag_freed freed[SPRITES];
    size_t allowance = ALLOWANCE, blocks = g->allocator.live_blocks;
    size_t count = ag_gate_take_some_freed(g->gate, freed, SPRITES, &allowance);
    assert_true(count <= ALLOWANCE && blocks - g->allocator.live_blocks <= ALLOWANCE);
    assert_true(!allowance || !ag_gate_has_more_to_free(g->gate));
    return count;
}

CELLS_TEST(a_long_held_snapshot_is_freed_in_slices, 2048)
{
    ag_sprite *sprites = show_many(g, SPRITES);
    const ag_snapshot *held = hold(g);
    uint64_t epoch = ag_snapshot_epoch(held);
    remove_many(g, sprites, SPRITES);
    assert_int_equal(gate_free_all(g), 0);
    assert_true(ag_gate_waits_for_holders(g->gate));

    ag_snapshot_release(held);
    size_t total = 0;
    do {
        assert_true(total == SPRITES || ag_gate_keeps_snapshot(g->gate, epoch, epoch + 1));
        total += take_slice(g);
    } while (ag_gate_has_more_to_free(g->gate));
    assert_int_equal(total, SPRITES);
    assert_false(ag_gate_keeps_snapshot(g->gate, epoch, epoch + 1));
    assert_false(ag_gate_waits_for_holders(g->gate));
    test_free(sprites);
}

CELLS_TEST(many_holders_are_visited_in_slices_and_none_is_missed, 512)
{
    const ag_snapshot *held[HOLDERS];
    for (uint32_t at = 0; at < HOLDERS; at++) {
        ag_sprite sprite = show_one(g, at);
        held[at] = hold(g);
        remove_many(g, &sprite, 1);
    }
    assert_int_equal(gate_free_all(g), 0);
    assert_int_equal(gate_stats(g).held_snapshots, HOLDERS);

    ag_snapshot_release(held[HOLDERS - 1]);
    size_t slices = 1;
    while (!take_slice(g))
        slices++;
    assert_in_range(slices, HOLDERS / ALLOWANCE, HOLDERS / ALLOWANCE + 1);
    while (ag_gate_has_more_to_free(g->gate))
        take_slice(g);

    /* The public call also finds what a round under way has passed. */
    take_slice(g);
    ag_snapshot_release(held[0]);
    assert_int_equal(ag_gate_take_freed(g->gate, &(ag_freed){0}, 1), 1);
    for (uint32_t at = 1; at < HOLDERS - 1; at++)
        ag_snapshot_release(held[at]);
    assert_int_equal(gate_stats(g).held_snapshots, 0);
}

CELLS_TEST(exactly_the_living_epochs_are_kept, 64)
{
    enum { EPOCHS = 16, FIRST_WAITING = 12, HELD = 1 << 1 | 1 << 4 | 1 << 5 | 1 << 9 };
    const ag_snapshot *held[EPOCHS] = {0};
    for (uint32_t epoch = 1; epoch < EPOCHS; epoch++) {
        show_one(g, epoch);
        held[epoch] = HELD >> epoch & 1 ? hold(g) : NULL;
        if (epoch <= FIRST_WAITING)
            gate_free_all(g);
    }
    const uint32_t alive = HELD | ((1u << EPOCHS) - (1u << FIRST_WAITING));
    for (uint32_t from = 0; from < EPOCHS + 2; from++)
        for (uint32_t until = from; until < EPOCHS + 2; until++)
            assert_int_equal(ag_gate_keeps_snapshot(g->gate, from, until),
                             (alive & ((1u << until) - (1u << from))) != 0);
    for (uint32_t epoch = 0; epoch < EPOCHS; epoch++)
        ag_snapshot_release(held[epoch]);
}

CELLS_TEST(retired_bytes_are_those_whose_grace_period_has_not_passed, 64)
{
    show_one(g, 0);
    gate_free_all(g);
    show_one(g, 1);
    uint64_t each = gate_stats(g).retired_bytes;
    assert_true(each > 0);
    for (uint32_t cell = 2; cell < 8; cell++)
        show_one(g, cell);
    assert_ok(ag_gate_reclaim(g->gate));
    for (uint32_t commits = 0; commits < 20; commits++) {
        assert_int_equal(gate_stats(g).retired_bytes, commits * each);
        show_one(g, 8 + commits);
    }
}
