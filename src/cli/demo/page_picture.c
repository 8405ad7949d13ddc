#include "cli/demo/page_picture.h"

#include <string.h>

#define COLUMNS 4u
#define GAP 16u
#define LARGEST_CELL 1280u /* larger pages are thinned out */

static const uint8_t free_space[TEXEL_BYTES] = {22, 25, 34, 255};
static const uint8_t behind_sprite[TEXEL_BYTES] = {78, 87, 112, 255};

typedef struct cell {
    uint32_t page_id;
    uint32_t left, top, side; /* on the picture */
    uint32_t step;            /* texels of the page for one of the picture */
} cell;

static uint32_t divide_up(uint32_t number, uint32_t by)
{
    return (number + by - 1) / by;
}

static void draw_sprite(image *picture, const cell *place, const readback *shown)
{
    ag_rect rect = shown->rect;
    uint32_t step = place->step;
    for (uint32_t y = divide_up(rect.y, step); y * step < rect.y + rect.height; y++)
        for (uint32_t x = divide_up(rect.x, step); x * step < rect.x + rect.width; x++) {
            const uint8_t *from = shown->pixels + (y * step - rect.y) * shown->stride +
                                  (size_t)(x * step - rect.x) * TEXEL_BYTES;
            uint8_t *to = image_texel(picture, place->left + x, place->top + y);
            for (int i = 0; i < 3; i++)
                to[i] = (uint8_t)((from[i] * from[3] + behind_sprite[i] * (255 - from[3])) / 255);
        }
}

static bool draw_page(const demo_scene *scene, const ag_snapshot *snapshot, const cell *place,
                      image *picture, failure *why)
{
    for (uint32_t y = 0; y < place->side; y++)
        for (uint32_t x = 0; x < place->side; x++)
            memcpy(image_texel(picture, place->left + x, place->top + y), free_space, TEXEL_BYTES);
    for (uint32_t actor = 0; actor < MOST_ACTORS; actor++) {
        ag_location at;
        if (ag_snapshot_lookup(snapshot, sprite_of(scene, actor), &at) != AG_OK ||
            at.page_id != place->page_id)
            continue;
        readback shown = {.page_index = at.page_index, .rect = at.rect};
        if (!scene->backend->read(scene->backend, &shown, 1, why))
            return false;
        draw_sprite(picture, place, &shown);
    }
    return true;
}

bool draw_pages(const demo_scene *scene, const ag_snapshot *snapshot, uint32_t cells,
                image *picture, failure *why)
{
    ag_page pages[AG_MAX_PAGES];
    uint32_t count = (uint32_t)ag_snapshot_pages(snapshot, pages, AG_MAX_PAGES);
    if (cells < count || cells == 0)
        cells = count ? count : 1;
    cell place = {.step = divide_up(scene->page_side, LARGEST_CELL)};
    place.side = divide_up(scene->page_side, place.step);
    uint32_t rows = divide_up(cells, COLUMNS), columns = divide_up(cells, rows);
    uint32_t pitch = place.side + GAP;
    if (!create_image(picture, columns * pitch - GAP, rows * pitch - GAP))
        return FAIL(why, "out of memory");
    for (uint32_t i = 0; i < count; i++) {
        place.page_id = pages[i].id;
        place.left = i % columns * pitch;
        place.top = i / columns * pitch;
        if (!draw_page(scene, snapshot, &place, picture, why))
            return false;
    }
    return true;
}
