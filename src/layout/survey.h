/* Finds the sites of a given size that are cheapest to clear. */
#ifndef AG_LAYOUT_SURVEY_H
#define AG_LAYOUT_SURVEY_H

#include "layout/state.h"

enum { AG_MOST_SEEDS = 128, AG_MOST_PROSPECTS = 16 };

/* How hard to look. */
typedef struct ag_diligence {
    uint32_t seeds;     /* how many holes of a page to start from */
    uint32_t slides;    /* how often a site may slide off an obstacle */
    uint32_t prospects; /* how many sites to report */
    uint32_t dearest;   /* the highest cost, in areas of the site */
    bool snug;          /* looseness is a cost too */
} ag_diligence;

typedef struct ag_survey {
    ag_size size;
    ag_diligence diligence;
    uint32_t largest_evicted; /* an area */
    bool on_grid;             /* at a multiple of the size */
    bool evacuating;          /* so only a page that has the area to spare will do */
    const ag_layout_page *except;
} ag_survey;

typedef struct ag_prospect {
    ag_site site;
    uint64_t cost;
} ag_prospect;

/* The cheapest first. None overlaps a window, or a block that cannot be moved. */
size_t ag_run_survey(ag_layout *layout, const ag_survey *survey, ag_prospect *prospects);

#endif
