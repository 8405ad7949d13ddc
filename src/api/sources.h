/* Descs whose pixels are not simply the whole image in memory: imports and patches. */
#ifndef AG_API_SOURCES_H
#define AG_API_SOURCES_H

#include "api/changes.h"

static inline bool ag_has_unusual_source(const ag_sprite_desc *desc)
{
    return desc->texture | (desc->texture_x | desc->texture_y) | (desc->patch_x | desc->patch_y) |
           (desc->flags & AG_SPRITE_PATCH);
}

/* Checks what is particular to such a desc, and sets the flags that follow from it. */
ag_status ag_read_unusual_source(const ag_settings *settings, ag_known_change *change);
/* These two are as in pixels.h. */
uint64_t ag_unusual_storage_bytes(const ag_pixel_rules *rules, const ag_sprite_desc *desc);
void ag_fill_unusual_source(ag_item *item, void *storage, const ag_pixel_rules *rules,
                            const ag_sprite_desc *desc);

#endif
