/* The spatial index that tells whether a box touches any region of a page. */
#ifndef AG_GATE_GRID_H
#define AG_GATE_GRID_H

#include "gate/regions.h"

bool ag_grid_init(ag_gate_page *page, ag_heap *heap);
void ag_grid_release(ag_gate_page *page, ag_heap *heap);
/* `to` is empty, and every region of `from` lies on it. */
void ag_grid_copy(ag_gate_page *to, const ag_gate_page *from);

bool ag_grid_overlaps(const ag_regions *regions, const ag_gate_page *page, ag_box box);
void ag_grid_insert(const ag_regions *regions, ag_gate_page *page, ag_region_id id);
void ag_grid_remove(const ag_regions *regions, ag_gate_page *page, ag_region_id id);

#endif
