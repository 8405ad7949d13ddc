/* The questions that an atlas answers without changing anything but the time of a sprite's use. */
#include "api/api.h"
#include "api/validate.h"

#include "base/desc.h"

const ag_mapping *ag_atlas_mapping(const ag_atlas *atlas)
{
    return atlas->mapping;
}

ag_status ag_atlas_find(ag_atlas *atlas, const void *key, size_t key_size, ag_sprite *sprite)
{
    if (!atlas || !sprite || (key_size && !key))
        return AG_BAD_ARGUMENT;
    *sprite = (ag_sprite){0};
    ag_shared *shared = &atlas->shared;
    ag_serial serial;
    return key_size && key_size <= AG_MAX_KEY_BYTES &&
                   ag_keys_find(&shared->keys, &shared->uses, key, key_size, sprite, &serial)
               ? AG_OK
               : AG_NOT_FOUND;
}

static ag_status standing_of(const ag_atlas *atlas, ag_use use)
{
    return ag_atlas_is_lost(atlas) && ag_use_is_alive(use) ? AG_DEVICE_LOST : ag_use_standing(use);
}

ag_status ag_atlas_touch(ag_atlas *atlas, ag_sprite sprite)
{
    return atlas ? standing_of(atlas, ag_uses_touch(&atlas->shared.uses, sprite)) : AG_BAD_ARGUMENT;
}

ag_status ag_atlas_sprite_status(const ag_atlas *atlas, ag_sprite sprite)
{
    return atlas ? standing_of(atlas, ag_uses_read(&atlas->shared.uses, sprite)) : AG_BAD_ARGUMENT;
}

size_t ag_atlas_list_lost(ag_atlas *atlas, ag_sprite *sprites, size_t capacity)
{
    const ag_uses *uses = &atlas->shared.uses;
    size_t count = 0;
    for (uint32_t slot = 0; slot < ag_uses_slot_count(uses); slot++) {
        ag_sprite sprite;
        if (standing_of(atlas, ag_uses_read_slot(uses, slot, &sprite)) == AG_DEVICE_LOST &&
            count++ < capacity)
            sprites[count - 1] = sprite;
    }
    return count;
}

ag_status ag_atlas_get_stats(ag_atlas *atlas, ag_atlas_stats *stats)
{
    ag_status status = ag_check_may_own(atlas);
    if (status != AG_OK)
        return status;
    ag_owner_lock_take(&atlas->owner_lock);
    ag_atlas_stats known = ag_pump_stats(&atlas->pump);
    ag_owner_lock_drop(&atlas->owner_lock);
    if (!ag_desc_write(stats, &known, sizeof known))
        return AG_REFUSE(ag_logger_of(atlas), AG_BAD_ARGUMENT,
                         "the statistics' struct_size is not set");
    return AG_OK;
}

const char *ag_atlas_validate(ag_atlas *atlas)
{
    ag_owner_lock_take(&atlas->owner_lock);
    const char *broken = ag_pump_validate(&atlas->pump);
    ag_owner_lock_drop(&atlas->owner_lock);
    return broken;
}
