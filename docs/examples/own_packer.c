/* An engine with its own packer, textures and copy queue, which takes only the gate.
 * It empties a page while a frame is still drawing from it. */
#include "example.h"

#include <string.h>

enum { CELL = 8, CELLS = 4, PAGES = 2, SPRITES = PAGES * CELLS };

/* The packer is as simple as can be: a page is a row of equal cells. */
typedef struct texture {
    ag_page page; /* id 0 once the texture is destroyed */
    bool taken[CELLS];
    uint8_t texels[CELL][CELLS * CELL];
} texture;

typedef struct engine {
    ag_gate *gate;
    texture textures[PAGES]; /* by ag_page.index */
    ag_sprite sprites[SPRITES];
} engine;

/* Packs: sets the entry's destination. The tag comes back with the region when that is free. */
static void take_cell(texture *to, ag_entry *entry)
{
    uint32_t cell = 0;
    while (cell < CELLS && to->taken[cell])
        cell++;
    EXPECT(cell < CELLS);
    to->taken[cell] = true;
    entry->to_page = to->page.id;
    entry->to = (ag_rect){cell * CELL, 0, CELL, CELL};
    entry->tag = cell;
}

static void paint(texture *on, ag_rect rect, uint8_t shade)
{
    for (uint32_t y = 0; y < rect.height; y++)
        memset(&on->texels[rect.y + y][rect.x], shade, rect.width);
}

/* The packer reuses a cell, and the engine destroys a texture, only when the gate hands it back. */
static void collect(engine *e)
{
    TRY(ag_gate_reclaim(e->gate));
    ag_freed freed;
    while (ag_gate_take_freed(e->gate, &freed, 1)) {
        texture *on = &e->textures[freed.page.index];
        if (freed.region.width == 0) {
            on->page.id = 0;
        } else {
            on->taken[freed.tag] = false;
            paint(on, freed.region, 0); /* so that a cell that came back too early would show */
        }
    }
}

/* Fills both pages. The pixels are in place at once, so no ticket is needed. */
static void load_level(engine *e)
{
    for (int i = 0; i < PAGES; i++)
        TRY(ag_gate_open_page(e->gate, CELLS * CELL, CELL, &e->textures[i].page));

    ag_entry uploads[SPRITES];
    for (int i = 0; i < SPRITES; i++) {
        uint8_t shade = (uint8_t)(i + 1);
        TRY(ag_gate_make_sprite(e->gate, &e->sprites[i]));
        uploads[i] = (ag_entry){.kind = AG_ENTRY_UPLOAD, .sprite = e->sprites[i]};
        uploads[i].user_data = shade;
        take_cell(&e->textures[i / CELLS], &uploads[i]);
        paint(&e->textures[i / CELLS], uploads[i].to, shade);
    }
    TRY(ag_gate_adopt(e->gate, uploads, SPRITES));
}

static void remove_every_other_sprite(engine *e)
{
    ag_entry removes[SPRITES / 2];
    for (int i = 0; i < SPRITES / 2; i++)
        removes[i] = (ag_entry){.kind = AG_ENTRY_REMOVE, .sprite = e->sprites[2 * i]};
    TRY(ag_gate_adopt(e->gate, removes, SPRITES / 2));
}

/* Plans to move all that is on one page to another, and returns the number of moves. */
static size_t plan_moves(engine *e, const texture *from, texture *to, ag_entry *moves)
{
    ag_sprite_info all[SPRITES];
    uint32_t cursor = 0;
    const ag_snapshot *now = ag_read_begin(ag_gate_mapping(e->gate));
    size_t visible = ag_snapshot_changes(now, 0, &cursor, all, SPRITES);
    ag_read_end(now);

    size_t count = 0;
    for (size_t i = 0; i < visible; i++) {
        if (all[i].location.page_id != from->page.id)
            continue;
        moves[count] = (ag_entry){.kind = AG_ENTRY_MOVE, .sprite = all[i].sprite};
        moves[count].from_page = from->page.id;
        moves[count].from = all[i].region;
        take_cell(to, &moves[count++]);
    }
    return count;
}

static void copy(const texture *from, texture *to, const ag_entry *move)
{
    for (uint32_t y = 0; y < CELL; y++)
        memcpy(&to->texels[y][move->to.x], &from->texels[y][move->from.x], CELL);
}

static void empty_page(engine *e, texture *from, texture *to)
{
    ag_entry moves[CELLS];
    size_t count = plan_moves(e, from, to, moves);

    ag_ticket ticket;
    TRY(ag_gate_begin(e->gate, moves, count, &ticket));
    for (size_t i = 0; i < count; i++) {
        EXPECT(ag_gate_try_commit(e->gate, ticket) == AG_INCOMPLETE);
        copy(from, to, &moves[i]); /* on a GPU, the report waits for the copy's fence */
        TRY(ag_gate_report(e->gate, ticket, moves[i].sprite, AG_REPORT_FINISHED));
    }
    TRY(ag_gate_try_commit(e->gate, ticket)); /* all of them move at once */
    TRY(ag_gate_close_page(e->gate, from->page.id));
}

/* Returns the number of sprites drawn. */
static int draw(const engine *e, const ag_snapshot *frame)
{
    int drawn = 0;
    for (int i = 0; i < SPRITES; i++) {
        ag_location at;
        if (ag_snapshot_lookup(frame, e->sprites[i], &at) != AG_OK)
            continue;
        const texture *on = &e->textures[at.page_index];
        EXPECT(on->page.id == at.page_id);
        EXPECT(is_filled(on->texels, sizeof on->texels[0], at.rect, (uint8_t)at.user_data));
        drawn++;
    }
    return drawn;
}

int main(void)
{
    engine e = {0};
    TRY(ag_gate_create(NULL, &e.gate));
    load_level(&e);
    remove_every_other_sprite(&e);
    collect(&e);

    const ag_snapshot *old_frame = ag_snapshot_acquire(ag_gate_mapping(e.gate));
    empty_page(&e, &e.textures[1], &e.textures[0]);
    const ag_snapshot *new_frame = ag_snapshot_acquire(ag_gate_mapping(e.gate));

    collect(&e);
    EXPECT(draw(&e, old_frame) == SPRITES / 2); /* from both pages */
    ag_snapshot_release(old_frame);

    collect(&e);
    EXPECT(e.textures[1].page.id == 0);
    EXPECT(draw(&e, new_frame) == SPRITES / 2); /* from the one that is left */
    ag_snapshot_release(new_frame);

    TRY(ag_gate_destroy(e.gate));
    puts("Two pages became one under a frame in flight.");
    return 0;
}
