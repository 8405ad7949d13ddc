/* Proofs that a change can never fit. Its new regions have to lie on the pages together with the
 * old ones of the sprites that it updates or removes, which stay until it is committed. Each test
 * is a necessary condition, so nothing that could fit is refused. */
#include "pump/steps.h"

enum { FINEST_GRID = 6, MOST_BULKY = 32 };

typedef struct shape {
    uint32_t width, height;
    bool may_turn;
} shape;

typedef struct tally {
    shape page;
    uint64_t area;
    /* Of a page that is cut into (i + 2) by (j + 2) equal parts, how many of the (i + 1) * (j + 1)
     * inner crossings the regions must cover. */
    uint64_t crossings[FINEST_GRID][FINEST_GRID];
    shape bulky[MOST_BULKY]; /* some of those that cover any */
    size_t bulky_count;
    bool has_clash; /* two of them cannot share a page */
} tally;

static shape turned(shape own)
{
    return (shape){own.height, own.width, own.may_turn};
}

static bool fits_in(shape own, uint32_t width, uint32_t height)
{
    return ag_size_fits(own.width, own.height, own.may_turn, width, height);
}

static uint64_t crossings_of(shape own, shape page, uint32_t across, uint32_t down)
{
    if (own.width > page.width || own.height > page.height)
        return UINT32_MAX;
    return (uint64_t)(((across + 2) * own.width - 1) / page.width) *
           (((down + 2) * own.height - 1) / page.height);
}

static bool fits_beside(shape first, shape second, shape page)
{
    return first.width <= page.width && first.height <= page.height &&
           (fits_in(second, page.width - first.width, page.height) ||
            fits_in(second, page.width, page.height - first.height));
}

static void count_shape(tally *sum, shape own)
{
    shape page = sum->page;
    uint32_t longer = AG_MAX(own.width, own.height), side = AG_MIN(page.width, page.height);
    sum->area += (uint64_t)own.width * own.height;
    if (longer * (FINEST_GRID + 1) <= side)
        return;
    for (uint32_t across = 0; across < FINEST_GRID; across++) {
        for (uint32_t down = 0; down < FINEST_GRID; down++) {
            uint64_t upright = crossings_of(own, page, across, down);
            uint64_t other = own.may_turn ? crossings_of(turned(own), page, across, down) : upright;
            sum->crossings[across][down] += AG_MIN(upright, other);
        }
    }
    for (const shape *other = sum->bulky; other < sum->bulky + sum->bulky_count; other++)
        sum->has_clash |= !fits_beside(own, *other, page) &&
                          !(own.may_turn && fits_beside(turned(own), *other, page));
    if (sum->bulky_count < MOST_BULKY)
        sum->bulky[sum->bulky_count++] = own;
}

static bool has_too_many_crossings(const tally *sum, uint32_t pages)
{
    for (uint32_t across = 0; across < FINEST_GRID; across++)
        for (uint32_t down = 0; down < FINEST_GRID; down++)
            if (sum->crossings[across][down] > (uint64_t)(across + 1) * (down + 1) * pages)
                return true;
    return false;
}

static bool fits_around(shape own, ag_rect old, shape page)
{
    return fits_in(own, AG_MAX(old.x, page.width - old.x - old.width), page.height) ||
           fits_in(own, page.width, AG_MAX(old.y, page.height - old.y - old.height));
}

/* A move too needs both places at once, and an unpin would wait behind the update. */
static bool is_in_the_way_for_good(const ag_pump *pump, const ag_placement *old, shape own,
                                   shape page)
{
    shape old_shape = {old->region.width, old->region.height, false};
    bool is_pinned = ag_uses_read(&pump->shared->uses, old->sprite) & AG_USE_PINNED;
    return !fits_around(own, old->region, page) &&
           (is_pinned || !fits_around(old_shape, old->region, page));
}

const char *ag_why_it_never_fits(const ag_pump *pump, const ag_request *request)
{
    const ag_atlas_desc *desc = &ag_pump_settings(pump)->desc;
    if (request->count == 1 && request->items->kind == AG_ITEM_ADD)
        return NULL;
    tally sum = {.page = {desc->page_width, desc->page_height, false}};
    for (const ag_item *item = request->items; item < request->items + request->count; item++) {
        shape own = {item->width, item->height, item->flags & AG_SPRITE_MAY_ROTATE};
        if (item->width)
            count_shape(&sum, own);
        ag_placement old;
        if ((item->kind != AG_ITEM_UPDATE && item->kind != AG_ITEM_REMOVE) ||
            !ag_gate_inspect(pump->space.gate, AG_SPRITE_SLOT(item->sprite), &old))
            continue;
        count_shape(&sum, (shape){old.region.width, old.region.height, false});
        if (item->width && desc->max_pages == 1 &&
            is_in_the_way_for_good(pump, &old, own, sum.page))
            return "a sprite's new pixels cannot lie beside its old ones";
    }
    if (sum.area > ag_cap_area(ag_pump_settings(pump)) ||
        has_too_many_crossings(&sum, desc->max_pages) || (sum.has_clash && desc->max_pages == 1))
        return "its regions, with those that it replaces, cannot all lie on the pages at once";
    return NULL;
}
