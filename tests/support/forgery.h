/* Names that an atlas or a gate must refuse. */
#ifndef AG_TESTS_SUPPORT_FORGERY_H
#define AG_TESTS_SUPPORT_FORGERY_H

#include "atlasgate/snapshot.h"

enum { FORGERIES = 64 * 65 / 2 };

/* `genuine` with one run of bits flipped; there are FORGERIES such runs. */
uint64_t forge(uint64_t genuine, unsigned number);

/* Ages the mapping's only free slot, as 16 million adds and removes would, until it has `uses_left`
 * generations. Returns the last handle that it would have given out. */
ag_sprite wear_out_slot(const ag_mapping *mapping, uint32_t uses_left);

#endif
