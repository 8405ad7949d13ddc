/* Patches. Frames in flight keep the old pixels, so a patched sprite gets a fresh region, which is
 * filled by copies from the old one around uploads of the patch. No texel is written twice.
 *
 * The lone patches that wait directly behind one are its followers: they share its region and its
 * outcome, so a sprite that is patched faster than its copies finish still keeps up. */
#ifndef AG_PUMP_PATCHING_H
#define AG_PUMP_PATCHING_H

#include "pump/pump.h"

/* For a request with patches that is first in line. It fails, waits, or is about to be placed. */
void ag_dispatch_patches(ag_pump *pump, ag_request *request);
/* Lets those go on whose sprites' pixels can be copied now. */
void ag_end_waits_for_pixels(ag_pump *pump);
/* As ag_space_place(), where the back end can copy the sprite to. */
ag_status ag_place_patch(ag_pump *pump, const ag_item *item, ag_layout_spot *spot);
/* Stages it and its followers. False if memory ran out. */
bool ag_stage_patch(ag_pump *pump, ag_item *item);
/* The request's job has begun: keeps the old regions for it, and puts the followers next in it. */
void ag_begin_patches(ag_pump *pump, ag_request *request, ag_job *job);

#endif
