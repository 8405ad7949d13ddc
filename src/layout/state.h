/* The state of a layout, which its files share. docs/layout.md tells how they work together. */
#ifndef AG_LAYOUT_STATE_H
#define AG_LAYOUT_STATE_H

#include "layout/free_space/blocks.h"
#include "layout/free_space/order.h"
#include "layout/place/demand.h"
#include "layout/place/lifetimes.h"

enum { AG_MAX_WINDOWS = 16, AG_MAX_ZONES = 32 };
/* The holes of all pages together are left to be behind by so many rectangles. */
enum { AG_MOST_LAG = 192 };

typedef enum ag_window_use {
    AG_FOR_MOVE,     /* a block that will move here */
    AG_FOR_WAITING,  /* an add that waits; nothing else may enter */
    AG_FOR_HEADROOM, /* whatever large add comes next */
} ag_window_use;

/* A site that is being cleared, or kept clear. Moves stay out of it, and so do adds for as long as
 * they have any other place. Pages are named by index, so it means the same in the planner's copy.
 */
typedef struct ag_window {
    uint64_t serial;
    ag_inset place;
    uint32_t page;
    ag_window_use use;
    bool clear;
    bool evacuating;     /* the page of `mover` is being emptied */
    uint32_t idle_plans; /* since anything last left it */
    uint64_t idle_tick;  /* of the last of those, since one is counted in a tick */
    ag_slab_cursor next_listed;
    ag_layout_block mover; /* the block that will move here, if any */
    uint32_t mover_page;
    ag_inset mover_place;
} ag_window;

typedef struct ag_windows {
    ag_window items[AG_MAX_WINDOWS];
    size_t count;
} ag_windows;

/* What has happened so far, of which the planner's copy is told. */
typedef struct ag_history {
    ag_demand demand;
    ag_lifetimes lifetimes;
    uint64_t freed;  /* all area */
    uint64_t events; /* that could give the planner something to do */
    uint64_t ticks, resized_at, resizes;
    size_t most_pages;
    bool has_tags;
} ag_history;

struct ag_layout {
    ag_store store;
    ag_layout_config config;
    ag_layout_page **pages; /* by index; NULL where closed */
    size_t page_capacity;
    uint64_t pages_opened;
    uint64_t changed_pages[AG_MAX_PAGES / 64]; /* a bit for each that the copy must hear of */
    ag_page_order order;
    bool order_stale;
    bool crowded;       /* at the cap, and more than half full */
    bool out_of_memory; /* during the current call */
    ag_history history;

    struct ag_tags *tags; /* NULL in a copy, and until there are any */
    ag_windows windows;
    ag_inset shrink_goal; /* what the growing page is to be cut to; 0 if nothing */
    struct {
        const ag_layout_page *page;   /* NULL if nothing is barred */
        ag_inset zones[AG_MAX_ZONES]; /* the largest rectangles of it that are not */
        size_t zone_count;
    } bar;

    size_t next_searched;    /* among many pages, the position at which a search starts */
    size_t next_dissolving;  /* counts the pages whose rows have been dissolved */
    uint32_t rows_dissolved; /* for adds, in this tick */
    ag_insets obstacles;     /* scratch */
};

static inline ag_heap *ag_layout_heap(const ag_layout *layout)
{
    return layout->store.work.heap;
}

static inline void ag_count_steps(ag_layout *layout, uint64_t steps)
{
    layout->store.work.steps += steps;
}

/* NULL if it is closed. */
static inline ag_layout_page *ag_find_page(const ag_layout *layout, uint32_t index)
{
    return index < layout->page_capacity ? layout->pages[index] : NULL;
}

static inline void ag_note_page_change(ag_layout *layout, uint32_t index)
{
    layout->changed_pages[index / 64] |= UINT64_C(1) << index % 64;
}

static inline bool ag_at_cap(const ag_layout *layout)
{
    return layout->order.count >= layout->config.max_pages;
}

/* Near the cap, room for adds matters more than tags do. */
static inline bool ag_leaves_pages_to_regrouping(const ag_layout *layout)
{
    return layout->history.has_tags && layout->order.count + 1 < layout->config.max_pages;
}

static inline uint64_t ag_free_area(const ag_layout *layout)
{
    return layout->order.area - layout->order.staying;
}

static inline void ag_sort_pages(ag_layout *layout)
{
    ag_page_order_update(&layout->order, &layout->store);
    layout->order_stale = false;
    layout->crowded = ag_at_cap(layout) && layout->order.staying > layout->order.area / 2;
}

/* Passes on whether something that needed memory was done. */
static inline bool ag_had_memory(ag_layout *layout, bool done)
{
    layout->out_of_memory |= !done;
    return done;
}

static inline ag_layout_page *ag_most_lagging_page(const ag_store *store)
{
    return AG_CONTAINER(store->lagging_pages.next, ag_layout_page, lagging);
}

static inline bool ag_catch_up(ag_layout *layout, ag_layout_page *page)
{
    return !(page->has_run || page->lag) ||
           ag_had_memory(layout, ag_page_refresh(&layout->store, page));
}

/* Says how a loose block is to be made at a site, if that is free. */
static inline bool ag_claim(ag_layout *layout, ag_site site, ag_fit *fit)
{
    ag_status status = ag_site_claim(&layout->store, site);
    *fit = (ag_fit){.site = site, .hole = site.place};
    return ag_had_memory(layout, status != AG_OUT_OF_MEMORY) && status == AG_OK;
}

/* Makes an ARRIVING block. */
static inline bool ag_occupy(ag_layout *layout, const ag_fit *fit, ag_layout_spot *spot)
{
    ag_layout_block block = ag_block_make(&layout->store, fit);
    if (block)
        *spot =
            (ag_layout_spot){block, fit->site.page->index, ag_inset_rect(fit->site.place), false};
    return ag_had_memory(layout, block);
}

static inline ag_site ag_window_site(const ag_layout *layout, const ag_window *window)
{
    return (ag_site){layout->pages[window->page], window->place};
}

/* The last window takes its index. */
static inline void ag_close_window(ag_layout *layout, size_t index)
{
    layout->windows.items[index] = layout->windows.items[--layout->windows.count];
}

static inline void ag_close_windows_over(ag_layout *layout, ag_site site)
{
    for (size_t i = layout->windows.count; i--;)
        if (ag_sites_overlap(ag_window_site(layout, &layout->windows.items[i]), site))
            ag_close_window(layout, i);
}

/* Whether a block in any state lies outside `inner`, which starts where the page does. */
bool ag_has_block_outside(ag_layout *layout, ag_layout_page *page, ag_inset inner);
/* For ag_layout_resize_page() and the planner's copy. It checks nothing. */
void ag_set_page_size(ag_layout *layout, ag_layout_page *page, ag_inset whole);

#endif
