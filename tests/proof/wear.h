/* The one place where these tests reach inside the library. */
#ifndef AG_TESTS_PROOF_WEAR_H
#define AG_TESTS_PROOF_WEAR_H

#include "atlasgate/snapshot.h"

/* Ages the mapping's only free slot, as 16 million adds and removes would, until it has `uses_left`
 * generations. Returns the last handle that it would have given out. */
ag_sprite wear_out_slot(const ag_mapping *mapping, uint32_t uses_left);

#endif
