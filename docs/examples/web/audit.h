/* The pixel check: every sprite is drawn at its own size, read back, and compared with its image.
 */
#ifndef AUDIT_H
#define AUDIT_H

#include "cli/common/pixel_check.h"
#include "game.h"

pixel_tally audit_pixels(const game *self);

#endif
