/* Finds the sites of a given size that are cheapest to clear. */
#ifndef AG_LAYOUT_SURVEY_H
#define AG_LAYOUT_SURVEY_H

#include "layout/state.h"

enum { AG_MOST_SEEDS = 128, AG_MOST_PROSPECTS = 16 };

typedef struct ag_survey {
    ag_size size;
    const ag_layout_page *except;
    uint32_t largest_evicted; /* an area */
    uint32_t dearest;         /* a cost, in areas of the site */
    size_t seeds;             /* how many holes of a page to start from */
    size_t prospects;         /* how many sites to report */
} ag_survey;

typedef struct ag_prospect {
    ag_site site;
    uint64_t cost;
} ag_prospect;

/* The cheapest first. None overlaps a window. */
size_t ag_run_survey(ag_layout *layout, const ag_survey *survey, ag_prospect *prospects);

#endif
