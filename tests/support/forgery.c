#include "support/forgery.h"

#include "mapping/mapping.h"
#include "support/require.h"

uint64_t forge(uint64_t genuine, unsigned number)
{
    unsigned length = 1;
    for (; number > 64 - length; length++)
        number -= 65 - length;
    return genuine ^ UINT64_MAX >> (64 - length) << number;
}

ag_sprite wear_out_slot(const ag_mapping *mapping, uint32_t uses_left)
{
    ag_handles *handles = (ag_handles *)&mapping->handles;
    ag_sprite sprite;
    REQUIRE_OK(ag_handles_make(handles, &sprite));
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    /* Killing a later handle of the slot skips the generations between. */
    sprite = ag_sprite_from(handles->tag_bits, AG_LAST_GENERATION - uses_left, slot);
    ag_handles_kill(handles, sprite);
    ag_handles_recycle(handles, sprite);
    return sprite;
}
