/* What it would cost to clear a site of one size, for a few thousand sites of one page.
 *
 * The corners of the sites lie on a grid whose lines are drawn to the edges of the dearest sprites,
 * so that a site that only just fits between those is among them. Each sprite then adds its cost to
 * one rectangle of the grid, in constant time, by way of differences that are summed at the end. */
#ifndef AG_CACHE_COST_MAP_H
#define AG_CACHE_COST_MAP_H

#include "base/geometry.h"

enum { AG_MAP_LINES = 65 };

/* More than all sprites of a page cost together, at up to AG_DEAREST_TEXEL each texel. */
#define AG_BLOCKED_SITE (UINT64_C(1) << 44)
#define AG_DEAREST_TEXEL (UINT64_C(1) << 13)

typedef struct ag_map_axis {
    uint32_t length; /* of a site */
    uint32_t last;   /* where the last site can start */
    uint32_t shift;  /* line i lies in ((i - 1) << shift, i << shift] */
    uint32_t count;
    uint16_t lines[AG_MAP_LINES];
    uint64_t pulls[AG_MAP_LINES]; /* the cost of the sprite that each is drawn to */
} ag_map_axis;

typedef struct ag_cost_map {
    ag_map_axis across, down;
    uint64_t costs[AG_MAP_LINES + 1][AG_MAP_LINES + 1];
    uint64_t least_in_row[AG_MAP_LINES];
} ag_cost_map;

/* The calls come in this order. The site fits the page. */
void ag_cost_map_start(ag_cost_map *map, ag_box page, uint32_t width, uint32_t height);
void ag_cost_map_align(ag_cost_map *map, ag_box sprite, uint64_t cost);
void ag_cost_map_add(ag_cost_map *map, ag_box sprite, uint64_t cost);
void ag_cost_map_sum(ag_cost_map *map);
/* Gives the cheapest site, the highest and leftmost among equals, and blocks all that overlap it.
 * Returns its cost, which is at least AG_BLOCKED_SITE if there is none. */
uint64_t ag_cost_map_take(ag_cost_map *map, ag_box *site);

#endif
