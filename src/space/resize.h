/* Giving a growing page another size, while adds go on.
 *
 * Every sprite keeps its texels, so the page is copied to its successor in a few large rectangles,
 * and one commit of constant cost switches them all over. No batch may touch texels that an
 * unfinished one writes, so adds are barred from what is being copied and confined to an open
 * area, and each upload meanwhile is repeated on the successor. If the open area had sprites
 * already, a second round copies it, with adds confined to the rest. */
#ifndef AG_SPACE_RESIZE_H
#define AG_SPACE_RESIZE_H

#include "space/space.h"

/* All zeros when none is under way. */
typedef struct ag_resize {
    ag_rect parts[AG_PARTS_AROUND]; /* what this round has yet to send */
    size_t part_count;
    ag_rect last_round; /* what is left for after it; may be empty */
    ag_status failure;
    bool copying;        /* the batches from before this round are over */
    uint64_t last_batch; /* the newest that has to be over for the next step */
    uint64_t frame_sent; /* in which the last band was, plus one */
} ag_resize;

/* What a size must hold. */
typedef struct ag_page_needs {
    uint64_t area;
    uint32_t width, height;
    uint32_t long_side, short_side; /* of sprites that may be turned */
} ag_page_needs;

/* The least size that meets the needs, of those that are larger than the growing page and no
 * shorter on either side; or else the largest. */
ag_rect ag_larger_page_size(const ag_space *space, ag_page_needs needs);

/* Whether copying the page would take a caller's own time, and so is spread over frames. */
bool ag_resize_is_spread(const ag_space *space);
/* How many frames the copying would then take. */
uint64_t ag_resize_frames_to_copy(const ag_space *space);

/* `hurry` asks for one round, however little room that leaves for adds. */
ag_status ag_resize_begin(ag_resize *resize, ag_space *space, ag_rect size, bool hurry);

typedef enum ag_resize_step {
    AG_RESIZE_WAITS,
    AG_RESIZE_MOVED_BAR,
    AG_RESIZE_LACKS_MEMORY, /* call again */
    AG_RESIZE_DONE,
    AG_RESIZE_FAILED, /* and has been undone; `*why` says why */
} ag_resize_step;

/* Does what can be done now. No move is unfinished. With `hurry` nothing is spread. */
ag_resize_step ag_resize_advance(ag_resize *resize, ag_space *space, bool hurry, ag_status *why);

#endif
