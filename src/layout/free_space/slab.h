/* The records of up to sixteen blocks of one page, side by side so that they can be scanned.
 *
 * A slab is loose or a row. Each block of a loose slab is cut from the page's holes by itself. A
 * row is cut from them as one rectangle, and its blocks stand in it from left to right. */
#ifndef AG_LAYOUT_SLAB_H
#define AG_LAYOUT_SLAB_H

#include "base/list.h"
#include "layout/free_space/scan.h"
#include "layout/layout.h"

typedef enum ag_block_state {
    AG_ARRIVING,
    AG_MOVING_IN, /* to the caller, this is ARRIVING too */
    AG_LIVE,
    AG_PINNED,
    AG_LEAVING,
    AG_RETIRED,
} ag_block_state;

enum { AG_SLAB_BLOCKS = AG_SCAN_STEP, AG_OWNER_BITS = 24 };

typedef struct ag_layout_page ag_layout_page;
typedef uint16_t ag_slots; /* a bit for each block of a slab */

/* What the planner's copy of a slab has in common with it. */
typedef struct ag_slab_contents {
    ag_inset row;      /* 0 if the slab is loose */
    uint64_t sequence; /* a row's slots from left to right, four bits each */
    ag_slots used;
    ag_slots movable; /* LIVE */
    ag_slots staying; /* neither LEAVING nor RETIRED */
    uint16_t filled;  /* the width of a row's blocks together */
    uint8_t count;
    ag_inset places[AG_SLAB_BLOCKS];
    uint32_t tags[AG_SLAB_BLOCKS];  /* the state, above the owner */
    uint16_t since[AG_SLAB_BLOCKS]; /* the tick at which it was added, or else retired */
} ag_slab_contents;

/* A block's number is its slab's times AG_SLAB_BLOCKS, plus its slot. */
typedef struct ag_slab {
    ag_layout_page *page;
    struct ag_slab *previous, *next; /* a ring of slabs with room; NULL if it is in none */
    uint32_t number;
    uint32_t position;    /* in the page's index */
    ag_slots vacated;     /* freed, but not yet part of the holes */
    ag_slots uncut;       /* blocks that the holes still cover; any bit stands for a whole row */
    uint16_t longest_gap; /* of a row */
    uint8_t bin;          /* of a row that is in a ring */
    ag_slab_contents has;
    ag_link lagging; /* while anything is vacated or uncut */
} ag_slab;

static inline ag_slots ag_slot_bit(uint64_t slot)
{
    return (ag_slots)(1U << slot);
}

static inline ag_block_state ag_slab_state(const ag_slab *slab, uint64_t slot)
{
    return (ag_block_state)(slab->has.tags[slot] >> AG_OWNER_BITS);
}

static inline ag_layout_block ag_slab_block(const ag_slab *slab, uint64_t slot)
{
    return slab->number * AG_SLAB_BLOCKS + (uint32_t)slot;
}

/* The slots whose blocks overlap `place`. */
static inline uint64_t ag_slab_overlapping(const ag_slab *slab, ag_inset place)
{
    return slab->has.used & ag_step_at_most(slab->has.places, ag_inset_inverse(place));
}

static inline void ag_ring_push(ag_slab **first, ag_slab *slab)
{
    slab->next = *first ? *first : slab;
    slab->previous = *first ? (*first)->previous : slab;
    slab->next->previous = slab->previous->next = *first = slab;
}

static inline void ag_ring_remove(ag_slab **first, ag_slab *slab)
{
    slab->next->previous = slab->previous;
    slab->previous->next = slab->next;
    if (*first == slab)
        *first = slab->next == slab ? NULL : slab->next;
    slab->next = NULL;
}

#endif
