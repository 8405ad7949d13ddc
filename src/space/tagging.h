/* The tags of sprites, by slot. `space->tags` is NULL until a sprite has had one. */
#ifndef AG_SPACE_TAGGING_H
#define AG_SPACE_TAGGING_H

#include "space/space.h"

/* The tag is not 0. */
void ag_space_tag(ag_space *space, uint32_t slot, uint64_t tag);
/* As ag_space_place(), for a space that has tags. */
ag_status ag_space_place_by_tag(ag_space *space, uint32_t slot, uint32_t width, uint32_t height,
                                bool may_rotate, ag_layout_spot *spot);

static inline ag_status ag_space_place_sprite(ag_space *space, ag_sprite sprite, uint32_t width,
                                              uint32_t height, bool may_rotate,
                                              ag_layout_spot *spot)
{
    return space->tags ? ag_space_place_by_tag(space, AG_SPRITE_SLOT(sprite), width, height,
                                               may_rotate, spot)
                       : ag_space_place(space, width, height, may_rotate, spot);
}

/* The sprite has ended. */
static inline void ag_space_untag(ag_space *space, ag_sprite sprite)
{
    if (space->tags)
        ag_tags_set(space->tags, AG_SPRITE_SLOT(sprite), 0);
}

#endif
