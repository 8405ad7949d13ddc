#include "layout/place/apart.h"

#include "layout/place/loose.h"
#include "layout/turnover.h"

enum { SMALL_PART_OF_PAGE = 256, MOST_ABREAST = 3, BOTTOM_RIGHT = 3 };

static bool is_small(const ag_layout *layout, ag_size size)
{
    return ag_size_area(size) <= ag_page_area(layout->order.pages[0]) / SMALL_PART_OF_PAGE;
}

void ag_layout_expect_turnover(ag_layout *layout, uint32_t width, uint32_t height)
{
    ag_size size = {(int)width, (int)height};
    /* A page that grows is to be filled from its top, so that it can shrink. */
    if (!layout->config.least_width && layout->order.count && !is_small(layout, size))
        layout->history.demand.large_passing += ag_size_area(size);
}

/* The high half of an inset is its distance from the bottom, above that from the right. */
static uint32_t height_above_bottom(ag_inset inset)
{
    return (uint32_t)(inset >> 32);
}

static bool choose_lowest(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                          ag_fit *fit)
{
    if (!ag_catch_up(layout, page))
        return false;
    ag_holes *holes = &page->holes;
    ag_size size = search->size;
    uint32_t lowest = UINT32_MAX;
    size_t steps = holes->bucket_count / AG_HOLES_IN_STEP;
    for (size_t i = 0; i < holes->bucket_count; i++) {
        if (holes->bucket_count > 1 && height_above_bottom(holes->bounds[i]) >= lowest)
            continue;
        ag_inset found[AG_BUCKET_HOLES];
        size_t count = ag_bucket_fitting(&holes->buckets[i], size, found, &steps);
        for (const ag_inset *hole = found; hole < found + count; hole++) {
            if (height_above_bottom(*hole) >= lowest)
                continue;
            ag_site site = {page, ag_inset_at(ag_corner_x(*hole, size, BOTTOM_RIGHT),
                                              ag_corner_y(*hole, size, BOTTOM_RIGHT), size.width,
                                              size.height)};
            if (ag_is_barred(layout, search, site, search->into_windows))
                continue;
            lowest = height_above_bottom(*hole);
            *fit = (ag_fit){.site = site, .hole = site.place};
        }
    }
    ag_count_steps(layout, steps);
    return lowest != UINT32_MAX;
}

/* Where at most three fit side by side, one that lies off their grid takes the room of two. */
static bool choose_among_giants(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                                ag_fit *fit)
{
    ag_size whole = ag_inset_size(page->whole);
    int across = whole.width / search->size.width, down = whole.height / search->size.height;
    return across && down && AG_MAX(across, down) <= MOST_ABREAST &&
           ag_choose_on_grid(layout, page, search,
                             (ag_size){whole.width / across, whole.height / down}, fit);
}

/* Of the first `count` of the order, the next by index after `last`, which is NULL to begin. */
static ag_layout_page *next_page(const ag_layout *layout, size_t count, const ag_layout_page *last,
                                 bool ascends)
{
    ag_layout_page *next = NULL;
    for (size_t i = 0; i < count; i++) {
        ag_layout_page *page = layout->order.pages[i];
        if (page != last && (!last || (page->index > last->index) == ascends) &&
            (!next || (page->index < next->index) == ascends))
            next = page;
    }
    return next;
}

typedef bool way(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit);

static bool try_by_index(ag_layout *layout, const ag_search *search, bool ascends, way *choose,
                         ag_fit *fit)
{
    size_t count = search->skip_drained ? ag_pages_in_use(&layout->order) : layout->order.count;
    for (ag_layout_page *page = NULL; (page = next_page(layout, count, page, ascends));) {
        ag_count_steps(layout, 1);
        if (page != search->except && !ag_known_to_miss(page, search->size, search->may_rotate) &&
            choose(layout, page, search, fit))
            return true;
    }
    return false;
}

bool ag_choose_apart(ag_layout *layout, const ag_search *search, ag_fit *fit)
{
    if (layout->order.count && is_small(layout, search->size))
        return try_by_index(layout, search, true, choose_lowest, fit);
    return try_by_index(layout, search, false, choose_among_giants, fit) ||
           try_by_index(layout, search, false, ag_choose_loose, fit);
}
