#include "fixture.h"

enum { RUN = 256 };

void fixture_start(fixture *f, uint32_t page_side)
{
    counting_allocator_init(&f->allocator);
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = &f->allocator.hooks};
    assert_ok(ag_gate_create(&desc, &f->gate));
    assert_ok(ag_gate_open_page(f->gate, page_side, page_side, &f->page));
    f->columns = page_side / CELL;
}

void expect_valid(const fixture *f)
{
    const char *broken = ag_gate_validate(f->gate);
    if (broken)
        fail_msg("%s", broken);
}

void fixture_finish(fixture *f)
{
    expect_valid(f);
    assert_ok(ag_gate_destroy(f->gate));
    assert_true(counting_allocator_is_clean(&f->allocator));
}

ag_rect cell_at(const fixture *f, uint32_t cell)
{
    return (ag_rect){cell % f->columns * CELL, cell / f->columns * CELL, CELL, CELL};
}

ag_entry upload_to(const fixture *f, uint32_t cell)
{
    ag_entry entry = {
        .kind = AG_ENTRY_UPLOAD, .to_page = f->page.id, .to = cell_at(f, cell), .tag = cell};
    assert_ok(ag_gate_make_sprite(f->gate, &entry.sprite));
    return entry;
}

ag_sprite show_one(const fixture *f, uint32_t cell)
{
    ag_entry entry = upload_to(f, cell);
    assert_ok(ag_gate_adopt(f->gate, &entry, 1));
    return entry.sprite;
}

ag_sprite *show_many(const fixture *f, uint32_t count)
{
    ag_sprite *sprites = test_malloc(count * sizeof *sprites);
    for (uint32_t first = 0; first < count; first += RUN) {
        ag_entry entries[RUN];
        uint32_t length = AG_MIN(count - first, RUN);
        for (uint32_t at = 0; at < length; at++) {
            entries[at] = upload_to(f, first + at);
            sprites[first + at] = entries[at].sprite;
        }
        assert_ok(ag_gate_adopt(f->gate, entries, length));
    }
    return sprites;
}

void remove_many(const fixture *f, const ag_sprite *sprites, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += RUN) {
        ag_entry entries[RUN];
        uint32_t length = AG_MIN(count - first, RUN);
        for (uint32_t at = 0; at < length; at++)
            entries[at] = (ag_entry){.sprite = sprites[first + at], .kind = AG_ENTRY_REMOVE};
        assert_ok(ag_gate_adopt(f->gate, entries, length));
    }
}

const ag_snapshot *hold(const fixture *f)
{
    return ag_snapshot_acquire(ag_gate_mapping(f->gate));
}

ag_gate_stats stats_of(const fixture *f)
{
    ag_gate_stats stats = {.struct_size = sizeof stats};
    assert_ok(ag_gate_get_stats(f->gate, &stats));
    return stats;
}

size_t free_all(const fixture *f)
{
    assert_ok(ag_gate_reclaim(f->gate));
    ag_freed freed[RUN];
    size_t total = 0;
    for (size_t count; (count = ag_gate_take_freed(f->gate, freed, RUN));)
        total += count;
    return total;
}
