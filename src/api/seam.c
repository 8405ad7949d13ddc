/* The calls that a back end makes. */
#include "api/api.h"

#include "platform/clock.h"

/* The flush that this thread is draining for. The seam has no room to pass that on. */
typedef struct flush_drain {
    const ag_atlas *atlas;
    uint32_t skipped; /* the kinds of batch that it leaves to the atlas's own threads */
} flush_drain;

static AG_THREAD_LOCAL flush_drain draining;

void ag_drain_for_flush(ag_atlas *atlas, bool awaits_page)
{
    flush_drain outer = draining;
    /* A concurrent back end's batches of pixels are independent, so a flush may overtake some. */
    bool overtakes = atlas->threads && atlas->shared.outbox.concurrent && !awaits_page;
    draining = (flush_drain){atlas, overtakes ? AG_BATCH_MOVES | AG_BATCH_RESIZE : 0};
    ag_outbox_drain(&atlas->shared.outbox, false);
    draining = outer;
}

bool ag_atlas_take_batch(ag_atlas *atlas, ag_batch *batch)
{
    return ag_outbox_take(&atlas->shared.outbox, draining.atlas == atlas ? draining.skipped : 0,
                          batch);
}

static void follow_up(ag_atlas *atlas, ag_report_effect effect)
{
    if (effect == AG_REPORT_QUEUED_AGAIN) {
        /* Which has to recall the batch if the device is lost. */
        ag_call_owner_now(atlas);
        ag_call_backend(atlas, 1);
    } else if (draining.atlas == atlas) {
        return;
    } else if (effect == AG_REPORT_IS_AWAITED) {
        ag_call_owner_now(atlas);
    } else if (effect == AG_REPORT_FREES_MEMORY) {
        ag_call_owner(atlas);
    }
}

ag_status ag_atlas_report(ag_atlas *atlas, uint64_t batch_id, ag_report report)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    if (report < AG_REPORT_FINISHED || report > AG_REPORT_ORDERED)
        return AG_REFUSE(ag_logger_of(atlas), AG_BAD_ARGUMENT, "%d is not a report", (int)report);
    uint64_t time = atlas->shared.settings.desc.observe ? ag_now() : 0;
    /* Once the report counts, a destroy can find every batch reported; this makes it wait for us.
     */
    atlas->reporters++;
    ag_report_effect effect = ag_outbox_report(&atlas->shared.outbox, batch_id, report, time);
    follow_up(atlas, effect);
    atlas->reporters--;
    return effect == AG_REPORT_WAS_STALE ? AG_STALE_TICKET : AG_OK;
}

void ag_atlas_report_device_lost(ag_atlas *atlas)
{
    atlas->shared.outbox.device_lost = true;
    ag_call_owner_now(atlas);
}
