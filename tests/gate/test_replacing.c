/* One page takes the place of another, and its sprites keep their texels. */
#include "cells.h"

static ag_page open_page(const gate_host *g, uint32_t width, uint32_t height)
{
    ag_page page;
    assert_ok(ag_gate_open_page(g->gate, width, height, &page));
    return page;
}

/* Returns the old page. */
static ag_page resize(gate_host *g, uint32_t width, uint32_t height)
{
    ag_page old = g->page;
    g->page = open_page(g, width, height);
    assert_ok(ag_gate_replace_page(g->gate, old.id, g->page.id));
    gate_validate(g);
    return old;
}

static void expect_at(const ag_snapshot *snapshot, ag_sprite sprite, ag_page page, ag_rect rect)
{
    ag_location at;
    assert_ok(ag_snapshot_lookup(snapshot, sprite, &at));
    assert_int_equal(at.page_id, page.id);
    assert_int_equal(at.page_index, page.index);
    assert_true(ag_rect_equal(at.rect, rect));
    assert_true(at.u1 == (float)(rect.x + rect.width) / (float)page.width);
    assert_true(at.v1 == (float)(rect.y + rect.height) / (float)page.height);
}

static void expect_freed(const gate_host *g, ag_page page, ag_rect region)
{
    ag_freed freed;
    assert_ok(ag_gate_reclaim(g->gate));
    assert_int_equal(ag_gate_take_freed(g->gate, &freed, 1), 1);
    assert_memory_equal(&freed.page, &page, sizeof page);
    assert_true(ag_rect_equal(freed.region, region));
}

CELLS_TEST(the_old_page_comes_back_when_no_snapshot_shows_it, 64)
{
    const ag_snapshot *empty = hold(g);
    ag_sprite sprite = show_one(g, 9);
    const ag_snapshot *before = hold(g);
    show_one(g, 10);
    ag_page old = resize(g, 256, 128);
    const ag_snapshot *after = hold(g);
    assert_int_equal(gate_free_all(g), 0);
    expect_at(before, sprite, old, cell_at(g, 9));
    expect_at(after, sprite, g->page, cell_at(g, 9));
    assert_status(ag_gate_close_page(g->gate, old.id), AG_STALE_HANDLE);

    ag_snapshot_release(before);
    expect_freed(g, old, (ag_rect){0});
    assert_int_equal(gate_stats(g).total_area, 256 * 128);
    assert_int_equal(open_page(g, 8, 8).index, old.index);
    expect_at(after, sprite, g->page, cell_at(g, 9));
    ag_snapshot_release(after);
    ag_snapshot_release(empty);
}

CELLS_TEST(regions_in_every_state_become_the_new_pages, 64)
{
    ag_sprite live = show_one(g, 0), retired = show_one(g, 21);
    remove_many(g, &retired, 1);
    ag_entry pending = upload_to(g, 63);
    ag_ticket ticket;
    assert_ok(ag_gate_begin(g->gate, &pending, 1, &ticket));
    ag_page old = resize(g, 512, 64);

    const uint32_t taken[] = {0, 21, 63};
    for (size_t at = 0; at < COUNT_OF(taken); at++) {
        ag_entry clash = upload_to(g, taken[at]);
        assert_status(ag_gate_adopt(g->gate, &clash, 1), AG_OVERLAP);
    }
    ag_placement placement;
    assert_true(ag_gate_inspect(g->gate, AG_SPRITE_SLOT(live), &placement));
    assert_int_equal(placement.page.id, g->page.id);
    assert_ok(ag_gate_report_batch(g->gate, ticket, NULL, 0, AG_REPORT_FINISHED));
    assert_ok(ag_gate_try_commit(g->gate, ticket));
    const ag_snapshot *snapshot = hold(g);
    expect_at(snapshot, pending.sprite, g->page, pending.to);
    ag_snapshot_release(snapshot);
    expect_freed(g, g->page, cell_at(g, 21));
    expect_freed(g, old, (ag_rect){0});
}

CELLS_TEST(only_the_sprites_of_that_page_are_listed_as_changed, 64)
{
    ag_sprite sprite = show_one(g, 3);
    ag_page other = open_page(g, 32, 32);
    ag_entry elsewhere = upload_to(g, 0);
    elsewhere.to_page = other.id;
    assert_ok(ag_gate_adopt(g->gate, &elsewhere, 1));
    uint64_t epoch = gate_stats(g).epoch;
    resize(g, 128, 128);

    const ag_snapshot *snapshot = hold(g);
    ag_sprite_info changes[2];
    assert_int_equal(ag_snapshot_changes(snapshot, epoch, &(uint32_t){0}, changes, 2), 1);
    assert_int_equal(changes[0].sprite.bits, sprite.bits);
    assert_int_equal(ag_snapshot_changes(snapshot, epoch + 1, &(uint32_t){0}, changes, 2), 0);
    ag_table_row rows[2] = {0};
    assert_ok(ag_snapshot_update_table(snapshot, rows, 2, &epoch, NULL, NULL));
    assert_int_equal(rows[AG_SPRITE_SLOT(sprite)].page_index, g->page.index);
    ag_page pages[2], by_index[] = {other, g->page};
    assert_int_equal(ag_snapshot_pages(snapshot, pages, 2), 2);
    assert_memory_equal(pages, by_index, sizeof pages);
    ag_snapshot_release(snapshot);
}

CELLS_TEST(a_page_that_cannot_take_the_regions_is_refused, 64)
{
    show_one(g, 9);
    uint32_t id = g->page.id;
    assert_status(ag_gate_replace_page(g->gate, id, open_page(g, 15, 64).id), AG_BAD_RECT);
    assert_status(ag_gate_replace_page(g->gate, id, open_page(g, 64, 15).id), AG_BAD_RECT);
    assert_status(ag_gate_replace_page(g->gate, open_page(g, 8, 8).id, id), AG_OVERLAP);
    assert_status(ag_gate_replace_page(g->gate, id, id), AG_OVERLAP);
    assert_status(ag_gate_replace_page(g->gate, id, 999), AG_STALE_HANDLE);
    resize(g, 16, 16);
}

TEST(replacing_changes_nothing_when_any_allocation_fails)
{
    size_t nth = 1;
    for (bool failed = true; failed; nth++) {
        gate_host *g = gate_host_create(64, 64);
        ag_sprite sprite = show_one(g, 9);
        ag_page larger = open_page(g, 128, 128);
        counting_allocator_fail_nth(&g->allocator, nth);
        ag_status status = ag_gate_replace_page(g->gate, g->page.id, larger.id);
        failed = counting_allocator_stop_failing(&g->allocator);
        assert_status(status, failed ? AG_OUT_OF_MEMORY : AG_OK);
        const ag_snapshot *snapshot = hold(g);
        expect_at(snapshot, sprite, failed ? g->page : larger, cell_at(g, 9));
        ag_snapshot_release(snapshot);
        gate_host_destroy(g);
    }
    assert_true(nth > 2);
}

CELLS_TEST(growing_and_shrinking_runs_in_flat_memory, 64)
{
    show_one(g, 9);
    const ag_snapshot *for_ever = hold(g);
    uint64_t settled = 0;
    for (int round = 0; round < 200; round++) {
        resize(g, 1024, 512);
        resize(g, 64, 64);
        assert_int_equal(gate_free_all(g), round ? 2 : 1);
        if (round == 20)
            settled = gate_stats(g).memory_bytes;
    }
    assert_int_equal(gate_stats(g).memory_bytes, settled);
    ag_snapshot_release(for_ever);
}

CELLS_TEST(a_holder_of_the_old_page_keeps_no_space_on_the_new_one, 64)
{
    ag_sprite sprite = show_one(g, 9);
    const ag_snapshot *held = hold(g);
    resize(g, 128, 128);
    remove_many(g, &sprite, 1);
    assert_int_equal(gate_reclaim(g), CELL * CELL);
    ag_snapshot_release(held);
}
