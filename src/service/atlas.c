/* An atlas's own life, and the questions that it answers without changing anything. */
#include "base/desc.h"
#include "service/service.h"

static void dismantle(ag_atlas *atlas)
{
    const ag_backend *backend = &atlas->outbox.backend;
    if (atlas->owner.attached && backend->detach)
        backend->detach(backend->user);
    if (atlas->threads != atlas->desc.threads)
        ag_threads_destroy(atlas->threads);
    ag_owner_release(atlas);
    ag_outbox_release(&atlas->outbox, &atlas->heap);
    ag_ledger_release(&atlas->ledger, &atlas->heap);
    ag_keys_release(&atlas->keys);
    ag_uses_release(&atlas->uses, &atlas->heap);
    ag_chunks_release(&atlas->last_items, &atlas->heap, sizeof(ag_item *));
    if (atlas->gate)
        ag_gate_free(atlas->gate);
    ag_role_release(&atlas->owner_role);
    ag_free_with_heap(atlas, sizeof *atlas);
}

static ag_status make_gate(ag_atlas *atlas)
{
    ag_gate_desc desc = {
        .struct_size = sizeof desc, .allocator = &atlas->heap.hooks, .logger = &atlas->logger};
    ag_status status = ag_gate_create(&desc, &atlas->gate);
    if (status != AG_OK)
        return status;
    atlas->mapping = ag_gate_own_mapping(atlas->gate);
    atlas->uses.tag_bits = atlas->mapping->handles.tag_bits;
    return AG_OK;
}

static ag_status find_threads(ag_atlas *atlas)
{
    atlas->threads = atlas->desc.threads;
    if (atlas->threads || ag_has_flag(atlas, AG_ATLAS_NO_THREADS))
        return AG_OK;
    ag_threads_desc desc = {
        .struct_size = sizeof desc,
        .flags = ag_outbox_is_concurrent(&atlas->outbox) ? 0 : AG_THREADS_NO_WORKERS,
        .allocator = &atlas->heap.hooks,
        .logger = &atlas->logger,
    };
    return ag_threads_create(&desc, &atlas->threads);
}

/* Whatever it returns, the atlas can be dismantled. */
static ag_status assemble(ag_atlas *atlas, const ag_backend *backend)
{
    atlas->keys.heap = &atlas->heap;
    atlas->move_budget = atlas->desc.move_budget;
    ag_role_init(&atlas->owner_role);
    ag_outbox_init(&atlas->outbox, backend);
    bool has_ledger = ag_ledger_init(&atlas->ledger, &atlas->heap);
    ag_status status = ag_owner_init(atlas);
    if (status == AG_OK)
        status = has_ledger ? make_gate(atlas) : AG_OUT_OF_MEMORY;
    if (status != AG_OK)
        return status;
    ag_watch_regions(atlas);
    status = ag_backend_attach(atlas, backend);
    /* Last, so that a failure never has threads to join, which a read section could not do. */
    if (status == AG_OK)
        status = find_threads(atlas);
    if (status != AG_OK || !atlas->threads)
        return status;
    atlas->member = (ag_member){.step = ag_step_for_crew,
                                .work = ag_work_for_crew,
                                .graces = {&atlas->mapping->grace, &atlas->keys.grace}};
    ag_crew_join(atlas->threads, &atlas->member);
    return AG_OK;
}

ag_status ag_atlas_create(const ag_atlas_desc *desc, ag_atlas **atlas)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    *atlas = NULL;
    ag_atlas_desc known;
    ag_pixel_rules rules;
    ag_status status = ag_settings_read(desc, &known, &rules);
    if (status != AG_OK)
        return status;
    ag_logger logger = ag_logger_from(known.logger);
    ag_backend backend;
    void *memory;
    status = ag_backend_read(&logger, known.backend, &backend);
    if (status == AG_OK)
        status = ag_alloc_with_heap(known.allocator, sizeof(ag_atlas), &memory);
    if (status != AG_OK)
        return status;

    ag_atlas *made = memory;
    made->desc = known;
    made->logger = logger;
    made->rules = rules;
    status = assemble(made, &backend);
    if (status == AG_OK)
        *atlas = made;
    else
        dismantle(made);
    return status;
}

static ag_status check_no_holders(ag_atlas *atlas)
{
    ag_role_take(&atlas->owner_role);
    bool held = ag_mapping_take_census(atlas->mapping).held;
    ag_role_drop(&atlas->owner_role);
    return held ? AG_REFUSE(&atlas->logger, AG_BUSY, "a snapshot is still held") : AG_OK;
}

ag_status ag_quiesce(ag_atlas *atlas)
{
    ag_status status = ag_check_may_wait(atlas);
    if (status == AG_OK)
        status = check_no_holders(atlas);
    if (status != AG_OK)
        return status;
    if (ag_outbox_pause(&atlas->outbox)) {
        /* Holders are counted again, for an acquire that was under way. */
        ag_rcu_synchronize();
        status = check_no_holders(atlas);
    } else {
        status = AG_REFUSE(&atlas->logger, AG_BUSY, "the back end has not reported every batch");
    }
    if (status != AG_OK)
        ag_outbox_resume(atlas);
    return status;
}

ag_status ag_atlas_destroy(ag_atlas *atlas)
{
    ag_status status = atlas ? ag_quiesce(atlas) : AG_OK;
    if (!atlas || status != AG_OK)
        return status;
    if (atlas->threads)
        ag_crew_leave(atlas->threads, &atlas->member);
    dismantle(atlas);
    return AG_OK;
}

const ag_mapping *ag_atlas_mapping(const ag_atlas *atlas)
{
    return atlas->mapping;
}

ag_status ag_atlas_find(ag_atlas *atlas, const void *key, size_t key_size, ag_sprite *sprite)
{
    if (!atlas || !sprite || (key_size && !key))
        return AG_BAD_ARGUMENT;
    *sprite = (ag_sprite){0};
    ag_serial serial;
    return key_size && key_size <= AG_MAX_KEY_BYTES &&
                   ag_keys_find(&atlas->keys, &atlas->uses, key, key_size, sprite, &serial)
               ? AG_OK
               : AG_NOT_FOUND;
}

ag_status ag_standing_of(const ag_atlas *atlas, ag_use use)
{
    return ag_device_is_lost(atlas) && ag_use_is_alive(use) ? AG_DEVICE_LOST : ag_use_standing(use);
}

ag_status ag_atlas_touch(ag_atlas *atlas, ag_sprite sprite)
{
    return atlas ? ag_standing_of(atlas, ag_uses_touch(&atlas->uses, sprite)) : AG_BAD_ARGUMENT;
}

ag_status ag_atlas_sprite_status(const ag_atlas *atlas, ag_sprite sprite)
{
    return atlas ? ag_standing_of(atlas, ag_uses_read(&atlas->uses, sprite)) : AG_BAD_ARGUMENT;
}

static uint32_t what_is_awaited(ag_atlas *atlas)
{
    const ag_owner *owner = &atlas->owner;
    uint32_t awaited = 0;
    if (ag_wants_grace(atlas))
        awaited |= AG_WAITING_FOR_READERS;
    if (ag_mapping_take_census(atlas->mapping).held_and_replaced)
        awaited |= AG_WAITING_FOR_HOLDERS;
    if (!ag_outbox_is_idle(&atlas->outbox))
        awaited |= AG_WAITING_FOR_BACKEND;
    if (!ag_list_is_empty(&owner->outgrown))
        awaited |= AG_WAITING_FOR_ROOM;
    if (!ag_list_is_empty(&owner->roomless)) {
        awaited |= AG_WAITING_FOR_ROOM;
        if (!owner->move_jobs && !ag_measure_room(atlas).returning)
            awaited |= AG_WAITING_FOR_TICK;
    }
    return awaited;
}

static ag_atlas_stats gather_stats(ag_atlas *atlas)
{
    const ag_owner *owner = &atlas->owner;
    ag_gate_stats gate = {.struct_size = sizeof gate};
    ag_gate_get_stats(atlas->gate, &gate);
    ag_atlas_stats stats = owner->totals;
    stats.waiting_for = what_is_awaited(atlas);
    stats.pages = gate.pages;
    stats.sprites = gate.sprites;
    stats.total_area = gate.total_area;
    stats.live_area = gate.live_area;
    stats.reserved_area = gate.reserved_area + owner->poisoned_area;
    stats.waiting_area = gate.waiting_area;
    stats.free_area = gate.free_area - owner->poisoned_area;
    stats.held_snapshots = gate.held_snapshots;
    stats.memory_bytes = gate.memory_bytes + ag_heap_bytes(&atlas->heap);
    stats.commits = gate.epoch;
    ag_mutex_lock(&atlas->ledger.lock);
    stats.queued_changes = atlas->ledger.queued_changes;
    stats.queued_bytes = atlas->ledger.queued_bytes;
    stats.retired_bytes = gate.retired_bytes + ag_keys_retired_bytes(&atlas->keys);
    ag_mutex_unlock(&atlas->ledger.lock);
    return stats;
}

ag_status ag_atlas_get_stats(ag_atlas *atlas, ag_atlas_stats *stats)
{
    ag_status status = ag_check_may_own(atlas);
    if (status != AG_OK)
        return status;
    ag_role_take(&atlas->owner_role);
    ag_atlas_stats known = gather_stats(atlas);
    ag_role_drop(&atlas->owner_role);
    if (!ag_desc_write(stats, &known, sizeof known))
        return AG_REFUSE(&atlas->logger, AG_BAD_ARGUMENT, "the statistics' struct_size is not set");
    return AG_OK;
}
