/* One page takes the place of another, and its sprites keep their texels. */
#include "fixture.h"

static ag_page open_page(const fixture *f, uint32_t width, uint32_t height)
{
    ag_page page;
    assert_ok(ag_gate_open_page(f->gate, width, height, &page));
    return page;
}

/* Returns the old page. */
static ag_page resize(fixture *f, uint32_t width, uint32_t height)
{
    ag_page old = f->page;
    f->page = open_page(f, width, height);
    assert_ok(ag_gate_replace_page(f->gate, old.id, f->page.id));
    expect_valid(f);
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

static void expect_freed(const fixture *f, ag_page page, ag_rect region)
{
    ag_freed freed;
    assert_ok(ag_gate_reclaim(f->gate));
    assert_int_equal(ag_gate_take_freed(f->gate, &freed, 1), 1);
    assert_memory_equal(&freed.page, &page, sizeof page);
    assert_true(ag_rect_equal(freed.region, region));
}

TEST(the_old_page_comes_back_when_no_snapshot_shows_it)
{
    fixture f;
    fixture_start(&f, 64);
    const ag_snapshot *empty = hold(&f);
    ag_sprite sprite = show_one(&f, 9);
    const ag_snapshot *before = hold(&f);
    show_one(&f, 10);
    ag_page old = resize(&f, 256, 128);
    const ag_snapshot *after = hold(&f);
    assert_int_equal(free_all(&f), 0);
    expect_at(before, sprite, old, cell_at(&f, 9));
    expect_at(after, sprite, f.page, cell_at(&f, 9));
    assert_status(ag_gate_close_page(f.gate, old.id), AG_STALE_HANDLE);

    ag_snapshot_release(before);
    expect_freed(&f, old, (ag_rect){0});
    assert_int_equal(stats_of(&f).total_area, 256 * 128);
    assert_int_equal(open_page(&f, 8, 8).index, old.index);
    expect_at(after, sprite, f.page, cell_at(&f, 9));
    ag_snapshot_release(after);
    ag_snapshot_release(empty);
    fixture_finish(&f);
}

TEST(regions_in_every_state_become_the_new_pages)
{
    fixture f;
    fixture_start(&f, 64);
    ag_sprite live = show_one(&f, 0), retired = show_one(&f, 21);
    remove_many(&f, &retired, 1);
    ag_entry pending = upload_to(&f, 63);
    ag_ticket ticket;
    assert_ok(ag_gate_begin(f.gate, &pending, 1, &ticket));
    ag_page old = resize(&f, 512, 64);

    const uint32_t taken[] = {0, 21, 63};
    for (size_t at = 0; at < COUNT_OF(taken); at++) {
        ag_entry clash = upload_to(&f, taken[at]);
        assert_status(ag_gate_adopt(f.gate, &clash, 1), AG_OVERLAP);
    }
    ag_placement placement;
    assert_true(ag_gate_inspect(f.gate, AG_SPRITE_SLOT(live), &placement));
    assert_int_equal(placement.page.id, f.page.id);
    assert_ok(ag_gate_report_batch(f.gate, ticket, NULL, 0, AG_REPORT_FINISHED));
    assert_ok(ag_gate_try_commit(f.gate, ticket));
    const ag_snapshot *snapshot = hold(&f);
    expect_at(snapshot, pending.sprite, f.page, pending.to);
    ag_snapshot_release(snapshot);
    expect_freed(&f, f.page, cell_at(&f, 21));
    expect_freed(&f, old, (ag_rect){0});
    fixture_finish(&f);
}

TEST(only_the_sprites_of_that_page_are_listed_as_changed)
{
    fixture f;
    fixture_start(&f, 64);
    ag_sprite sprite = show_one(&f, 3);
    ag_page other = open_page(&f, 32, 32);
    ag_entry elsewhere = upload_to(&f, 0);
    elsewhere.to_page = other.id;
    assert_ok(ag_gate_adopt(f.gate, &elsewhere, 1));
    uint64_t epoch = stats_of(&f).epoch;
    resize(&f, 128, 128);

    const ag_snapshot *snapshot = hold(&f);
    ag_sprite_info changes[2];
    assert_int_equal(ag_snapshot_changes(snapshot, epoch, &(uint32_t){0}, changes, 2), 1);
    assert_int_equal(changes[0].sprite.bits, sprite.bits);
    assert_int_equal(ag_snapshot_changes(snapshot, epoch + 1, &(uint32_t){0}, changes, 2), 0);
    ag_table_row rows[2] = {0};
    assert_ok(ag_snapshot_update_table(snapshot, rows, 2, &epoch, NULL, NULL));
    assert_int_equal(rows[AG_SPRITE_SLOT(sprite)].page_index, f.page.index);
    ag_page pages[2], by_index[] = {other, f.page};
    assert_int_equal(ag_snapshot_pages(snapshot, pages, 2), 2);
    assert_memory_equal(pages, by_index, sizeof pages);
    ag_snapshot_release(snapshot);
    fixture_finish(&f);
}

TEST(a_page_that_cannot_take_the_regions_is_refused)
{
    fixture f;
    fixture_start(&f, 64);
    show_one(&f, 9);
    uint32_t id = f.page.id;
    assert_status(ag_gate_replace_page(f.gate, id, open_page(&f, 15, 64).id), AG_BAD_RECT);
    assert_status(ag_gate_replace_page(f.gate, id, open_page(&f, 64, 15).id), AG_BAD_RECT);
    assert_status(ag_gate_replace_page(f.gate, open_page(&f, 8, 8).id, id), AG_OVERLAP);
    assert_status(ag_gate_replace_page(f.gate, id, id), AG_OVERLAP);
    assert_status(ag_gate_replace_page(f.gate, id, 999), AG_STALE_HANDLE);
    resize(&f, 16, 16);
    fixture_finish(&f);
}

TEST(replacing_changes_nothing_when_any_allocation_fails)
{
    size_t nth = 1;
    for (bool failed = true; failed; nth++) {
        fixture f;
        fixture_start(&f, 64);
        ag_sprite sprite = show_one(&f, 9);
        ag_page larger = open_page(&f, 128, 128);
        counting_allocator_fail_nth(&f.allocator, nth);
        ag_status status = ag_gate_replace_page(f.gate, f.page.id, larger.id);
        failed = counting_allocator_stop_failing(&f.allocator);
        assert_status(status, failed ? AG_OUT_OF_MEMORY : AG_OK);
        const ag_snapshot *snapshot = hold(&f);
        expect_at(snapshot, sprite, failed ? f.page : larger, cell_at(&f, 9));
        ag_snapshot_release(snapshot);
        fixture_finish(&f);
    }
    assert_true(nth > 2);
}

TEST(growing_and_shrinking_runs_in_flat_memory)
{
    fixture f;
    fixture_start(&f, 64);
    show_one(&f, 9);
    const ag_snapshot *for_ever = hold(&f);
    uint64_t settled = 0;
    for (int round = 0; round < 200; round++) {
        resize(&f, 1024, 512);
        resize(&f, 64, 64);
        assert_int_equal(free_all(&f), round ? 2 : 1);
        if (round == 20)
            settled = stats_of(&f).memory_bytes;
    }
    assert_int_equal(stats_of(&f).memory_bytes, settled);
    ag_snapshot_release(for_ever);
    fixture_finish(&f);
}
