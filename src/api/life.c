/* An atlas's own life: making it, giving it another back end, and destroying it. */
#include "api/api.h"

/* `given` is the host's struct, in which `attach` may say more, and `backend` is our copy. */
static ag_status attach(ag_atlas *atlas, const ag_backend *given, ag_backend backend)
{
    const ag_logger *logger = ag_logger_of(atlas);
    ag_page_spec spec = ag_settings_page_spec(&atlas->shared.settings);
    ag_status status = backend.attach ? backend.attach(backend.user, atlas, &spec) : AG_OK;
    if (status != AG_OK) {
        ag_log(logger, AG_LOG_ERROR, "the back end refused the atlas: %s", ag_status_text(status));
    } else {
        status = ag_backend_read_again(&atlas->shared.settings, given, &backend);
        if (status != AG_OK && backend.detach)
            backend.detach(backend.user);
    }
    atlas->attached = status == AG_OK;
    ag_outbox_change_backend(&atlas->shared.outbox, atlas->attached ? &backend : NULL);
    ag_space_note_backend(&atlas->pump.space);
    return status;
}

static void detach(ag_atlas *atlas)
{
    const ag_backend *backend = &atlas->shared.outbox.backend;
    if (atlas->attached && backend->detach)
        backend->detach(backend->user);
    atlas->attached = false;
}

static void dismantle(ag_atlas *atlas)
{
    ag_shared *shared = &atlas->shared;
    detach(atlas);
    if (atlas->threads != shared->settings.desc.threads)
        ag_threads_destroy(atlas->threads);
    ag_pump_release(&atlas->pump);
    ag_outbox_release(&shared->outbox);
    ag_ledger_release(&shared->ledger);
    ag_keys_release(&shared->keys);
    ag_uses_release(&shared->uses, &shared->heap);
    ag_owner_lock_release(&atlas->owner_lock);
    ag_free_with_heap(atlas, sizeof *atlas);
}

static ag_status find_threads(ag_atlas *atlas)
{
    const ag_shared *shared = &atlas->shared;
    if (atlas->threads || ag_has_flag(&shared->settings, AG_ATLAS_NO_THREADS))
        return AG_OK;
    ag_threads_desc desc = {
        .struct_size = sizeof desc,
        .flags = shared->outbox.concurrent ? 0 : AG_THREADS_NO_WORKERS,
        .allocator = &shared->heap.hooks,
        .logger = ag_logger_of(atlas),
    };
    return ag_threads_create(&desc, &atlas->threads);
}

/* Whatever it returns, the atlas can be dismantled. */
static ag_status assemble(ag_atlas *atlas, const ag_backend *backend)
{
    ag_shared *shared = &atlas->shared;
    atlas->threads = shared->settings.desc.threads;
    shared->keys.heap = &shared->heap;
    shared->keys.counted = shared->settings.desc.flags & AG_ATLAS_COUNTED_KEYS;
    shared->move_budget = shared->settings.desc.move_budget;
    ag_owner_lock_init(&atlas->owner_lock);
    ag_outbox_init(&shared->outbox, &shared->heap, backend);
    bool has_ledger = ag_ledger_init(&shared->ledger, &shared->heap);
    ag_status status = ag_pump_init(&atlas->pump, shared);
    if (status != AG_OK || !has_ledger)
        return AG_OR(status, AG_OUT_OF_MEMORY);
    atlas->gate = atlas->pump.space.gate;
    atlas->mapping = atlas->pump.space.mapping;
    shared->uses.tag_bits = shared->outbox.taken.tag_bits = atlas->mapping->handles.tag_bits;
    status = attach(atlas, shared->settings.desc.backend, *backend);
    /* Last, so that a failure never has threads to join, which a read section could not do. */
    if (status == AG_OK)
        status = find_threads(atlas);
    if (status == AG_OK && atlas->threads)
        ag_join_threads(atlas);
    return status;
}

ag_status ag_atlas_create(const ag_atlas_desc *desc, ag_atlas **atlas)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    *atlas = NULL;
    ag_settings settings;
    ag_backend backend;
    void *memory;
    ag_status status = ag_settings_read(desc, &settings);
    if (status == AG_OK)
        status = ag_backend_read(&settings.logger, settings.desc.backend, &backend);
    if (status == AG_OK)
        status = ag_alloc_with_heap(settings.desc.allocator, sizeof(ag_atlas), &memory);
    if (status != AG_OK)
        return status;

    ag_atlas *made = memory;
    made->shared.settings = settings;
    status = assemble(made, &backend);
    if (status == AG_OK)
        *atlas = made;
    else
        dismantle(made);
    return status;
}

static ag_status check_no_holders(ag_atlas *atlas)
{
    ag_owner_lock_take(&atlas->owner_lock);
    bool held = ag_mapping_take_census(atlas->mapping).held;
    ag_owner_lock_drop(&atlas->owner_lock);
    return held ? AG_REFUSE(ag_logger_of(atlas), AG_BUSY, "a snapshot is still held") : AG_OK;
}

static void resume(ag_atlas *atlas)
{
    if (ag_outbox_resume(&atlas->shared.outbox))
        ag_call_backend(atlas, AG_MAX_WORKERS);
}

/* Pauses the outbox and waits for readers. On success nothing is held or unreported. */
static ag_status quiesce(ag_atlas *atlas)
{
    ag_status status = ag_check_may_wait(atlas);
    if (status == AG_OK)
        status = check_no_holders(atlas);
    if (status != AG_OK)
        return status;
    if (ag_outbox_pause(&atlas->shared.outbox)) {
        while (atlas->reporters)
            ag_yield();
        /* Holders are counted again, for an acquire that was under way. */
        ag_rcu_synchronize();
        status = check_no_holders(atlas);
    } else {
        status =
            AG_REFUSE(ag_logger_of(atlas), AG_BUSY, "the back end has not reported every batch");
    }
    if (status != AG_OK)
        resume(atlas);
    return status;
}

ag_status ag_atlas_destroy(ag_atlas *atlas)
{
    ag_status status = atlas ? quiesce(atlas) : AG_OK;
    if (!atlas || status != AG_OK)
        return status;
    if (atlas->threads)
        ag_threads_detach(atlas->threads, &atlas->client);
    dismantle(atlas);
    return AG_OK;
}

/* Nothing here is a frame's work, so nothing is put off. */
static void pass_in_full(ag_pump *pump)
{
    do {
        ag_pump_allow_slice(pump);
        ag_pump_pass(pump, 0);
    } while (ag_space_has_more_to_collect(&pump->space));
}

static ag_status hide_sprites(ag_atlas *atlas)
{
    ag_owner_lock_take(&atlas->owner_lock);
    pass_in_full(&atlas->pump);
    ag_status status = ag_pump_hide_sprites(&atlas->pump);
    ag_owner_lock_drop(&atlas->owner_lock);
    return status;
}

/* With the owner lock taken, and no snapshot left that shows a page. */
static ag_status change_backend(ag_atlas *atlas, const ag_backend *given, ag_backend backend)
{
    ag_pump *pump = &atlas->pump;
    pass_in_full(pump);
    if (pump->space.page_count)
        return AG_REFUSE(ag_logger_of(atlas), AG_BUSY, "a snapshot is still held");
    detach(atlas);
    ag_status status = attach(atlas, given, backend);
    pump->knows_device_lost = status != AG_OK;
    return status;
}

ag_status ag_atlas_recover(ag_atlas *atlas, const ag_backend *backend)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    if (!ag_atlas_is_lost(atlas))
        return AG_REFUSE(ag_logger_of(atlas), AG_BAD_ARGUMENT, "the device has not been lost");
    ag_backend known;
    ag_status status = ag_backend_read(ag_logger_of(atlas), backend, &known);
    if (status == AG_OK)
        status = quiesce(atlas);
    if (status != AG_OK)
        return status;
    status = hide_sprites(atlas);
    if (status == AG_OK) {
        /* A read section may still be sampling the old back end's pages. */
        ag_reclaim(atlas);
        ag_owner_lock_take(&atlas->owner_lock);
        status = change_backend(atlas, backend, known);
        ag_owner_lock_drop(&atlas->owner_lock);
    }
    resume(atlas);
    ag_call_owner_now(atlas);
    return status;
}
