/* What must be true of any snapshot. A check that fails ends the run. */
#ifndef STRESS_CHECKS_H
#define STRESS_CHECKS_H

#include "common/subject.h"
#include "support/snapshots.h"

/* A mapping's digest is the sum of its sprites'. */
uint64_t digest_sprite(ag_sprite sprite, const ag_location *location);

/* Checks that no group is half visible, that lookups agree with the list, and that a handle shows
 * its own set. Returns the snapshot's digest. */
uint64_t check_mapping(subject *target, const ag_snapshot *snapshot);
/* Checks the texels and UVs of about one sprite in `sparseness`. */
void check_pixels(subject *target, const ag_snapshot *snapshot, uint32_t sparseness);

#endif
