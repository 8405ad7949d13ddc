/* However much has died, one call frees only as much as it is allowed to. */
#include "fixture.h"

enum { SPRITES = 20000, ALLOWANCE = 100, HOLDERS = 1000 };

/* Returns how many regions came free. */
static size_t take_slice(const fixture *f)
{
    static ag_freed freed[SPRITES];
    size_t allowance = ALLOWANCE, blocks = f->allocator.live_blocks;
    size_t count = ag_gate_take_some_freed(f->gate, freed, SPRITES, &allowance);
    assert_true(count + (blocks - f->allocator.live_blocks) <= ALLOWANCE);
    assert_true(!allowance || !ag_gate_has_more_to_free(f->gate));
    return count;
}

TEST(a_long_held_snapshot_is_freed_in_slices)
{
    fixture f;
    fixture_start(&f, 2048);
    ag_sprite *sprites = show_many(&f, SPRITES);
    const ag_snapshot *held = hold(&f);
    uint64_t epoch = ag_snapshot_epoch(held);
    remove_many(&f, sprites, SPRITES);
    assert_int_equal(free_all(&f), 0);
    assert_true(ag_gate_waits_for_holders(f.gate));

    ag_snapshot_release(held);
    size_t total = 0;
    do {
        assert_true(total == SPRITES || ag_gate_keeps_snapshot(f.gate, epoch, epoch + 1));
        total += take_slice(&f);
    } while (ag_gate_has_more_to_free(f.gate));
    assert_int_equal(total, SPRITES);
    assert_false(ag_gate_keeps_snapshot(f.gate, epoch, epoch + 1));
    assert_false(ag_gate_waits_for_holders(f.gate));
    test_free(sprites);
    fixture_finish(&f);
}

TEST(many_holders_are_visited_in_slices_and_none_is_missed)
{
    fixture f;
    fixture_start(&f, 512);
    const ag_snapshot *held[HOLDERS];
    for (uint32_t at = 0; at < HOLDERS; at++) {
        ag_sprite sprite = show_one(&f, at);
        held[at] = hold(&f);
        remove_many(&f, &sprite, 1);
    }
    assert_int_equal(free_all(&f), 0);
    assert_int_equal(stats_of(&f).held_snapshots, HOLDERS);

    ag_snapshot_release(held[HOLDERS - 1]);
    size_t slices = 1;
    while (!take_slice(&f))
        slices++;
    assert_in_range(slices, HOLDERS / ALLOWANCE, HOLDERS / ALLOWANCE + 1);
    while (ag_gate_has_more_to_free(f.gate))
        take_slice(&f);

    /* The public call also finds what a round under way has passed. */
    take_slice(&f);
    ag_snapshot_release(held[0]);
    assert_int_equal(ag_gate_take_freed(f.gate, &(ag_freed){0}, 1), 1);
    for (uint32_t at = 1; at < HOLDERS - 1; at++)
        ag_snapshot_release(held[at]);
    assert_int_equal(stats_of(&f).held_snapshots, 0);
    fixture_finish(&f);
}

TEST(exactly_the_living_epochs_are_kept)
{
    enum { EPOCHS = 16, FIRST_WAITING = 12, HELD = 1 << 1 | 1 << 4 | 1 << 5 | 1 << 9 };
    fixture f;
    fixture_start(&f, 64);
    const ag_snapshot *held[EPOCHS] = {0};
    for (uint32_t epoch = 1; epoch < EPOCHS; epoch++) {
        show_one(&f, epoch);
        held[epoch] = HELD >> epoch & 1 ? hold(&f) : NULL;
        if (epoch <= FIRST_WAITING)
            free_all(&f);
    }
    const uint32_t alive = HELD | ((1u << EPOCHS) - (1u << FIRST_WAITING));
    for (uint32_t from = 0; from < EPOCHS + 2; from++)
        for (uint32_t until = from; until < EPOCHS + 2; until++)
            assert_int_equal(ag_gate_keeps_snapshot(f.gate, from, until),
                             (alive & ((1u << until) - (1u << from))) != 0);
    for (uint32_t epoch = 0; epoch < EPOCHS; epoch++)
        ag_snapshot_release(held[epoch]);
    fixture_finish(&f);
}

TEST(retired_bytes_are_those_whose_grace_period_has_not_passed)
{
    fixture f;
    fixture_start(&f, 64);
    show_one(&f, 0);
    free_all(&f);
    show_one(&f, 1);
    uint64_t each = stats_of(&f).retired_bytes;
    assert_true(each > 0);
    for (uint32_t cell = 2; cell < 8; cell++)
        show_one(&f, cell);
    assert_ok(ag_gate_reclaim(f.gate));
    for (uint32_t commits = 0; commits < 20; commits++) {
        assert_int_equal(stats_of(&f).retired_bytes, commits * each);
        show_one(&f, 8 + commits);
    }
    fixture_finish(&f);
}
