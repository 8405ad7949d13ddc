#include "cells.h"

enum { RUN = 256 };

ag_rect cell_at(const gate_host *g, uint32_t cell)
{
    uint32_t columns = g->first_page_width / CELL;
    return (ag_rect){cell % columns * CELL, cell / columns * CELL, CELL, CELL};
}

ag_entry upload_to(const gate_host *g, uint32_t cell)
{
    ag_entry entry = gate_upload(g, gate_new_sprite(g), cell_at(g, cell));
    entry.tag = cell;
    return entry;
}

ag_sprite show_one(const gate_host *g, uint32_t cell)
{
    ag_entry entry = upload_to(g, cell);
    assert_ok(ag_gate_adopt(g->gate, &entry, 1));
    return entry.sprite;
}

ag_sprite *show_many(const gate_host *g, uint32_t count)
{
    ag_sprite *sprites = test_malloc(count * sizeof *sprites);
    for (uint32_t first = 0; first < count; first += RUN) {
        ag_entry entries[RUN];
        uint32_t length = AG_MIN(count - first, RUN);
        for (uint32_t at = 0; at < length; at++) {
            entries[at] = upload_to(g, first + at);
            sprites[first + at] = entries[at].sprite;
        }
        assert_ok(ag_gate_adopt(g->gate, entries, length));
    }
    return sprites;
}

void remove_many(const gate_host *g, const ag_sprite *sprites, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += RUN) {
        ag_entry entries[RUN];
        uint32_t length = AG_MIN(count - first, RUN);
        for (uint32_t at = 0; at < length; at++)
            entries[at] = (ag_entry){.sprite = sprites[first + at], .kind = AG_ENTRY_REMOVE};
        assert_ok(ag_gate_adopt(g->gate, entries, length));
    }
}

const ag_snapshot *hold(const gate_host *g)
{
    return ag_snapshot_acquire(g->mapping);
}
