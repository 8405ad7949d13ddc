/* The two ways in which the page shows a frame's sprites. Each hands them to the painter. */
#ifndef VIEWS_H
#define VIEWS_H

#include "game.h"

/* Two armies, and what they throw at each other. */
void pose_field(const game *self);
/* Each sprite where it lies on its page. Those that have just moved may be highlighted. */
void pose_page(const game *self, uint32_t page_index, bool highlights_moves);

#endif
