/* The plans of a layout with tags. A regrouping is a few passes, each of which gathers the tags
 * that have too many pages, and then empties the emptiest pages a tag at a time. It takes the place
 * of evacuation, which would scatter them.
 *
 * It needs the index and opens pages, so its slices are planned on the pump's layout. */
#ifndef AG_LAYOUT_REGROUP_H
#define AG_LAYOUT_REGROUP_H

#include "layout/tags/gather.h"

typedef enum ag_regrouping_stage {
    AG_NOT_REGROUPING,
    AG_GATHERING_TAGS,
    AG_SAVING_PAGES,
    AG_PASS_OVER
} ag_regrouping_stage;

struct ag_tags {
    ag_gathering gathering;
    ag_regrouping_stage stage;
    bool is_thorough;
    uint32_t passes;
    uint32_t stages;          /* ever begun */
    bool has_thinned;         /* since the last wait */
    size_t tags_left;         /* to be gathered in this pass */
    size_t pages_before;      /* in use, as the stage began */
    size_t next_thinned_into; /* counts positions in the order */
    uint32_t idle_slices;
    uint64_t emptied[AG_MAX_PAGES / 64]; /* a bit for each page that has been the source */
    /* A frame's regrouping waits for a few ticks, and for its last move. */
    bool waits;
    uint64_t waits_since;
    ag_layout_block last_destination;
    /* Amounts of change: as the last regrouping began, as the last thorough one did, and that pays
     * for the moves so far. */
    uint64_t regrouped_at, compacted_at, paid_at;
    ag_layout_move *moves;
    size_t move_capacity;
};

/* Whether the next slice is the regrouping's. */
bool ag_regrouping_has_turn(const ag_tags *tags, bool thorough);
ag_status ag_plan_regrouping(ag_tags *tags, ag_plan_order order, ag_layout_plan *plan);
void ag_free_regrouping_lists(ag_tags *tags);

#endif
