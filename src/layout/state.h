/* The state of a layout, which its files share. docs/layout.md tells how they work together. */
#ifndef AG_LAYOUT_STATE_H
#define AG_LAYOUT_STATE_H

#include "layout/demand.h"
#include "layout/page.h"

enum { AG_MAX_WINDOWS = 16 };

/* Work is counted, not timed, so that plans do not depend on the machine. A step is about ten
 * nanoseconds. */
enum {
    AG_EFFORT_OF_SCAN = 3, /* of a sheet or a bucket */
    AG_EFFORT_OF_SEARCH = 60,
    AG_EFFORT_OF_CORNERS = 60,
    AG_EFFORT_OF_MOVE = 40,
    AG_EFFORT_OF_FRAME = 40000,
};

typedef enum ag_window_use {
    AG_FOR_GUEST,    /* a block that will move here */
    AG_FOR_WAITING,  /* an add that waits; nothing else may enter */
    AG_FOR_HEADROOM, /* whatever large add comes next */
} ag_window_use;

/* A site that is being cleared, or kept clear. Moves stay out of it, and so do adds for as long as
 * they have any other place. */
typedef struct ag_window {
    ag_site site;
    ag_window_use use;
    bool clear;
    bool evacuating;     /* the guest's page is being emptied */
    uint32_t idle_plans; /* since anything last left it */
    ag_layout_block guest;
    ag_site guest_site;
} ag_window;

/* Each item is a sort key above a block. */
typedef struct ag_block_list {
    uint64_t *items;
    size_t count, capacity;
} ag_block_list;

/* What the plan being made may still use. */
typedef struct ag_allowance {
    int64_t area;
    int64_t effort;
    bool thorough;
} ag_allowance;

struct ag_layout {
    ag_page_store store;
    ag_layout_config config;
    ag_layout_page **pages; /* by index; NULL where closed */
    size_t page_capacity;
    ag_layout_page **order; /* those that are not sealed, in the order they are filled */
    size_t order_count, order_capacity;
    uint64_t capacity; /* their area */
    size_t most_pages; /* that there have been */
    bool order_stale;
    bool crowded;       /* at the cap, and more than half full */
    bool out_of_memory; /* during the current call */
    ag_demand demand;

    ag_site bars[4];
    size_t bar_count;

    ag_window windows[AG_MAX_WINDOWS];
    size_t window_count;
    uint32_t wary_plans; /* for this many, retired blocks are not expected to come free */

    ag_layout_move *moves;
    size_t move_count, move_capacity;
    ag_block_list listed;
    ag_insets obstacles;
    ag_allowance left;

    /* Changes earn these and moves spend them, so an atlas that stops changing stops moving. */
    int64_t credit;   /* for moves made on a hope */
    int64_t patience; /* for moves on behalf of adds that wait */

    uint64_t freed;          /* all area ever */
    uint64_t evacuate_after; /* an amount of `freed` */
    uint32_t calm_plans;     /* since the caller last added or removed anything */
    uint32_t quiet_plans;    /* since anything happened */
    struct {
        uint32_t survey, tidy, lift;
    } turns; /* spread bounded searches over all pages and sheets */
    uint32_t thorough_round, thorough_tidyings;
    bool compact; /* a thorough plan was empty, and nothing has happened since */
};

static inline ag_heap *ag_layout_heap(const ag_layout *layout)
{
    return layout->store.work.heap;
}

static inline bool ag_at_cap(const ag_layout *layout)
{
    return layout->order_count >= layout->config.max_pages;
}

static inline void ag_renew_patience(ag_layout *layout)
{
    layout->patience = 4 * (int64_t)layout->capacity;
    layout->quiet_plans = 0;
}

/* Passes on whether something that needed memory was done. */
static inline bool ag_had_memory(ag_layout *layout, bool done)
{
    layout->out_of_memory |= !done;
    return done;
}

static inline bool ag_catch_up(ag_layout *layout, ag_layout_page *page)
{
    return !(page->has_run || page->vacated_count || page->lost) ||
           ag_had_memory(layout, ag_page_catch_up(&layout->store, page));
}

/* Pages that cannot be emptied come first, then the fullest. */
void ag_sort_pages(ag_layout *layout);
/* Makes an ARRIVING block. */
bool ag_occupy(ag_layout *layout, const ag_fit *fit, ag_layout_spot *spot);

#endif
