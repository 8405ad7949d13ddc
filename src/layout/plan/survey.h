/* Finds the sites of a given size that are cheapest to clear. */
#ifndef AG_LAYOUT_SURVEY_H
#define AG_LAYOUT_SURVEY_H

#include "layout/plan/planning.h"

enum { AG_MOST_SEEDS = 128, AG_MOST_CANDIDATES = 16 };

typedef struct ag_survey_limits {
    uint32_t seeds;      /* how many holes of a page to start from */
    uint32_t slides;     /* how often a site may slide off an obstacle */
    uint32_t candidates; /* how many sites to report */
    uint32_t cost;       /* in areas of the site */
} ag_survey_limits;

typedef struct ag_survey {
    ag_size size;
    ag_survey_limits most;
    uint32_t largest_displaced; /* an area */
    bool snug;                  /* looseness is a cost too */
    bool on_grid;               /* at a multiple of the size */
    bool evacuating;            /* so only a page that has the area to spare will do */
    const ag_layout_page *except;
} ag_survey;

typedef struct ag_candidate {
    ag_site site;
    uint64_t cost;
} ag_candidate;

/* The cheapest first. None overlaps a window, or a block that was seen and cannot be moved. */
size_t ag_run_survey(ag_planning *planning, const ag_survey *survey, ag_candidate *candidates);

#endif
