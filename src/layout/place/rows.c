#include "layout/place/rows.h"

#include "layout/place/loose.h"

/* Parts of a page. */
enum { MEAN_PART = 1024, LARGEST_PART = 256 };
/* Lengths of a new row, in mean widths. */
enum { SHORTEST_ROW = 4, USUAL_ROW = 13, LONGEST_ROW = 16 };
enum {
    ADDS_BEFORE_ROWS = 64,
    ROWS_TRIED_IN_OWN_BIN = 2, /* where the longest gap may be too short */
    ROWS_TRIED = 16,
    PAGES_DISSOLVING = 4,
    ROWS_READ = 64, /* of each of those */
};

bool ag_belongs_in_row(const ag_layout *layout, ag_size size)
{
    const ag_demand *demand = &layout->history.demand;
    uint64_t page = layout->order.count ? ag_page_area(layout->order.pages[0]) : 0;
    return demand->mean_area * MEAN_PART <= page * AG_MEAN_SCALE &&
           ag_size_area(size) <= page / LARGEST_PART && size.height <= AG_TALLEST_ROW &&
           size.width <= AG_WIDEST_IN_ROW && demand->add_count >= ADDS_BEFORE_ROWS &&
           !demand->short_periods;
}

static bool try_row(ag_layout *layout, ag_slab *row, const ag_search *search, ag_fit *fit)
{
    ag_count_steps(layout, AG_STEPS_OF_SLAB);
    if (row->longest_gap < search->size.width || !row->has.staying)
        return false;
    ag_row_fit in_row = ag_row_find_place(row, search->size);
    *fit = (ag_fit){.site = {row->page, in_row.place}, .row = row, .in_row = in_row};
    return !ag_is_barred(layout, search, fit->site, search->into_windows);
}

/* A row that will not do goes to the back of its bin. */
static bool try_height(ag_layout *layout, ag_row_bins *bins, int height, const ag_search *search,
                       ag_fit *fit)
{
    uint32_t own = ag_gap_bin(search->size.width), tries = ROWS_TRIED;
    AG_EACH_BIT(bin, bins->filled[height] >> own << own) {
        ag_slab **first = &bins->heights[height]->first[bin], *start = *first;
        uint32_t most = AG_MIN(tries, bin == own ? ROWS_TRIED_IN_OWN_BIN : ROWS_TRIED / 2);
        for (uint32_t tried = 0; tried < most && !(tried && *first == start); tried++, tries--) {
            if (try_row(layout, *first, search, fit))
                return true;
            *first = (*first)->next;
        }
    }
    return false;
}

bool ag_choose_gap(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit)
{
    ag_row_bins *bins = page->bins;
    uint32_t own = ag_gap_bin(search->size.width);
    for (int height = search->size.height; height <= ag_tallest_row_for(search->size); height++)
        if (bins->filled[height] >> own && try_height(layout, bins, height, search, fit))
            return true;
    return false;
}

bool ag_choose_new_row(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                       ag_fit *fit)
{
    ag_size size = search->size;
    int mean =
        (layout->history.demand.mean_widths[size.height] + AG_MEAN_SCALE / 2) / AG_MEAN_SCALE;
    mean = AG_OR(mean, size.width);
    ag_search least = *search;
    least.size.width = AG_MAX(SHORTEST_ROW * mean, size.width);
    ag_inset hole;
    if (ag_known_to_miss(page, least.size, false) || !ag_choose_hole(layout, page, &least, &hole))
        return false;
    ag_size row = {ag_inset_width(hole), size.height};
    if (row.width > AG_MAX(LONGEST_ROW * mean, size.width))
        row.width = AG_MAX(USUAL_ROW * mean, size.width);
    /* The shortest row is not barred in some corner, but a longer one may be in all. */
    for (int attempt = 0; attempt < 8; attempt++) {
        row.width = attempt < 4 ? row.width : least.size.width;
        int x = ag_corner_x(hole, row, attempt), y = ag_corner_y(hole, row, attempt);
        *fit = (ag_fit){.site = {page, ag_inset_at(x, y, size.width, size.height)},
                        .hole = ag_inset_at(x, y, row.width, row.height),
                        .starts_row = true};
        if (!ag_is_barred(layout, search, (ag_site){page, fit->hole}, search->into_windows))
            return true;
    }
    return false;
}

static uint32_t dissolve_on(ag_layout *layout, ag_site site, uint32_t most, uint32_t parts)
{
    ag_layout_page *page = site.page;
    ag_slab_walk walk = ag_walk_from(&page->slabs[AG_ROWS], site.place, page->next_dissolved);
    uint32_t count = 0;
    ag_slab *row;
    for (size_t read = 0; read < ROWS_READ && count < most && (row = ag_walk_next(&walk)); read++) {
        uint32_t area = ag_inset_area(row->has.row);
        page->next_dissolved = row->position + 1;
        ag_count_steps(layout, 2 * AG_STEPS_OF_SLAB);
        if (row->has.used && area - ag_slots_area(row, row->has.used) > area / parts)
            count += ag_had_memory(layout, ag_row_dissolve(&layout->store, row));
    }
    return count;
}

uint32_t ag_dissolve_rows(ag_layout *layout, const ag_search *search, uint32_t most, uint32_t parts)
{
    size_t pages = search->skip_drained ? ag_pages_in_use(&layout->order) : layout->order.count;
    uint32_t count = 0;
    for (size_t i = 0; layout->store.row_count && i < AG_MIN(pages, PAGES_DISSOLVING); i++) {
        ag_layout_page *page = layout->order.pages[layout->next_dissolving++ % pages];
        page = search->only ? search->only : page;
        if (page != search->except)
            count += dissolve_on(layout, (ag_site){page, search->zone}, most - count, parts);
    }
    return count;
}
