#include "cli/replay/report_layout.h"

#include "cli/replay/html.h"

#include <stdlib.h>

static int by_page_and_slot(const void *first, const void *second)
{
    const ag_sprite_info *a = first, *b = second;
    if (a->location.page_id != b->location.page_id)
        return a->location.page_id < b->location.page_id ? -1 : 1;
    return (int)AG_SPRITE_SLOT(a->sprite) - (int)AG_SPRITE_SLOT(b->sprite);
}

/* The CSS class for what the frame did to the sprite. */
static const char *change_of(const ag_snapshot *previous, const ag_sprite_info *sprite)
{
    ag_location before;
    if (ag_snapshot_lookup(previous, sprite->sprite, &before) != AG_OK)
        return "placed";
    const ag_location *now = &sprite->location;
    bool stayed = before.page_id == now->page_id && before.rect.x == now->rect.x &&
                  before.rect.y == now->rect.y;
    return stayed ? "kept" : "moved";
}

static void write_sprite(FILE *html, const ag_trace *trace, const ag_snapshot *previous,
                         const ag_sprite_info *sprite)
{
    ag_rect at = sprite->location.rect;
    fprintf(html, "<rect class=\"%s\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\"><title>",
            change_of(previous, sprite), at.x, at.y, at.width, at.height);
    write_html_text(html, ag_trace_name(trace, (uint32_t)sprite->location.user_data));
    fprintf(html, " (%u&times;%u)</title></rect>\n", at.width, at.height);
}

bool write_layout(FILE *html, const ag_trace *trace, const replay_settings *settings,
                  const replayed_frame *frame)
{
    size_t capacity = (size_t)ag_snapshot_table_rows(frame->snapshot) + 1;
    ag_sprite_info *sprites = malloc(capacity * sizeof *sprites);
    if (!sprites)
        return false;
    size_t count = 0, got;
    uint32_t cursor = 0;
    while (
        (got = ag_snapshot_changes(frame->snapshot, 0, &cursor, sprites + count, capacity - count)))
        count += got;
    qsort(sprites, count, sizeof *sprites, by_page_and_slot);

    fprintf(html, "<p>Sprites: %zu. Open pages: %u. Lower bound: %u.</p>\n", count,
            frame->figures.pages, frame->figures.bound);
    size_t next = 0, drawn = 0;
    while (next < count && sprites[next].location.page_id == 0)
        next++; /* they have no area */
    while (next < count) {
        uint32_t page_id = sprites[next].location.page_id;
        fprintf(html, "<figure><svg viewBox=\"0 0 %u %u\">\n", settings->page_width,
                settings->page_height);
        double area = 0;
        for (; next < count && sprites[next].location.page_id == page_id; next++) {
            area += (double)sprites[next].region.width * sprites[next].region.height;
            if (drawn++ < MOST_SPRITES_DRAWN)
                write_sprite(html, trace, frame->previous, &sprites[next]);
        }
        fprintf(html, "</svg><figcaption>page %u, %.0f%% full%s</figcaption></figure>\n", page_id,
                100 * area / settings->page_width / settings->page_height,
                drawn > MOST_SPRITES_DRAWN ? "; too many sprites to draw them all" : "");
    }
    free(sprites);
    return true;
}
