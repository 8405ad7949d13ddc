/* The inside of an atlas: what callers' threads share with the owner. owner.h has the rest. */
#ifndef AG_SERVICE_SERVICE_H
#define AG_SERVICE_SERVICE_H

#include "base/log.h"
#include "platform/clock.h"
#include "service/ledger.h"
#include "service/outbox.h"
#include "service/owner.h"
#include "sync/crew.h"
#include "sync/role.h"

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
struct ag_atlas {
    ag_heap heap;

    /* Fixed once the atlas has been made. */
    alignas(AG_CACHE_LINE) ag_atlas_desc desc; /* with the defaults filled in */
    ag_logger logger;
    ag_pixel_rules rules;
    ag_gate *gate;
    ag_mapping *mapping;
    ag_threads *threads; /* NULL with AG_ATLAS_NO_THREADS */

    alignas(AG_CACHE_LINE) ag_uses uses;
    _Atomic(uint64_t) move_budget;
    alignas(AG_CACHE_LINE) ag_keys keys; /* changed under the ledger's lock */
    alignas(AG_CACHE_LINE) ag_ledger ledger;
    ag_mpsc inbox;
    ag_chunks last_items; /* by slot; grown under the ledger's lock, and used by the owner */
    alignas(AG_CACHE_LINE) ag_outbox outbox;
    ag_member member;

    alignas(AG_CACHE_LINE) ag_role owner_role;
    ag_owner owner;
};

/* settings.c */
ag_status ag_settings_read(const ag_atlas_desc *given, ag_atlas_desc *desc, ag_pixel_rules *rules);
ag_status ag_backend_read(const ag_logger *logger, const ag_backend *given, ag_backend *backend);
ag_status ag_backend_attach(ag_atlas *atlas, const ag_backend *backend);

/* atlas.c */
/* Pauses the outbox and waits for readers. On success nothing is held or unreported. */
ag_status ag_quiesce(ag_atlas *atlas);
/* As ag_atlas_sprite_status(). */
ag_status ag_standing_of(const ag_atlas *atlas, ag_use use);

/* driving.c */
/* Waits for a grace period if one is wanted, and returns whether it was. */
bool ag_reclaim(ag_atlas *atlas);
void ag_wake_host(const ag_atlas *atlas);
/* There is something for the owner to do. */
void ag_summon_owner(ag_atlas *atlas);
/* AG_WOULD_DEADLOCK if this thread is in a callback or, for the second, a read section. */
ag_status ag_check_may_own(const ag_atlas *atlas);
ag_status ag_check_may_wait(const ag_atlas *atlas);
/* With the ledger locked: sleeps, or drives an atlas without threads, until the ledger may have
 * changed. False if it is no use to call again. */
bool ag_await_ledger(ag_atlas *atlas, uint64_t deadline);
uint64_t ag_step_for_crew(ag_member *member, bool summoned);
void ag_work_for_crew(ag_member *member);

static inline bool ag_has_flag(const ag_atlas *atlas, uint32_t flag)
{
    return atlas->desc.flags & flag;
}

static inline bool ag_device_is_lost(const ag_atlas *atlas)
{
    return atlas->outbox.device_lost;
}

static inline bool ag_wants_grace(const ag_atlas *atlas)
{
    return ag_grace_is_wanted(&atlas->mapping->grace) || ag_grace_is_wanted(&atlas->keys.grace);
}

static inline bool ag_batch_has_room(const ag_atlas *atlas, size_t sprites, size_t bytes,
                                     size_t more_bytes)
{
    return !sprites ||
           (sprites < AG_BATCH_SPRITES && bytes + more_bytes <= atlas->outbox.backend.batch_bytes);
}

static inline ag_item **ag_last_item(const ag_atlas *atlas, ag_sprite sprite)
{
    return ag_chunks_at(&atlas->last_items, AG_SPRITE_SLOT(sprite), sizeof(ag_item *));
}

static inline uint64_t ag_cap_area(const ag_atlas *atlas)
{
    return (uint64_t)atlas->desc.page_width * atlas->desc.page_height * atlas->desc.max_pages;
}

#endif
