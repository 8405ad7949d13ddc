/* For tests, which link the static library. */
#ifndef AG_API_VALIDATE_H
#define AG_API_VALIDATE_H

#include "atlasgate/atlas.h"

/* NULL, or the first invariant of the atlas that is broken. It visits everything, and may be
 * called wherever ag_atlas_get_stats() may. */
const char *ag_atlas_validate(ag_atlas *atlas);

#endif
