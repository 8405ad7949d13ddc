/* Structs that start with `struct_size`, so that they can grow from one version to the next. */
#ifndef AG_BASE_DESC_H
#define AG_BASE_DESC_H

#include "atlasgate/base.h"

/* Copies what both sides know of `given` and zeroes the rest; NULL gives all zeros. False if its
 * size is not plausible, or if it sets a member that this version does not know. */
bool ag_desc_read(void *known, size_t known_size, const void *given);

/* Fills `wanted` up to its size, with zeros past what this version knows. False as above. */
bool ag_desc_write(void *wanted, const void *known, size_t known_size);

#endif
