/* The owner's part in losing the device. */
#include "pump/steps.h"

/* On every pass while the device is lost, since the host may still put batches back. */
void ag_face_device_loss(ag_pump *pump)
{
    const ag_settings *settings = ag_pump_settings(pump);
    if (!pump->knows_device_lost) {
        pump->knows_device_lost = pump->has_news = true;
        ag_log(&settings->logger, AG_LOG_ERROR, "the device was lost");
        ag_tell_observer(settings, &(ag_event){.kind = AG_EVENT_DEVICE_LOST});
    }
    while (!ag_list_is_empty(&pump->jobs.pending))
        ag_advance_job(pump, ag_job_of(pump->jobs.pending.next), 0);
    ag_jobs_send_all_late(&pump->jobs);
    ag_outbox_recall(&pump->shared->outbox);
    ag_take_reports(pump);
    ag_space_abandon_page(&pump->space, &pump->space.relay);
    /* Every state from which a request would need the device. */
    for (ag_request_state state = AG_COMPACTING; state <= AG_WAITS_FOR_PAGE; state++)
        ag_fail_all(pump, state, AG_DEVICE_LOST);
}

ag_status ag_pump_hide_sprites(ag_pump *pump)
{
    ag_uses *uses = &pump->shared->uses;
    const ag_snapshot *before = ag_mapping_newest(pump->space.mapping);
    ag_status status = ag_gate_hide_all(pump->space.gate);
    for (uint32_t slot = 0; status == AG_OK && slot < before->slot_count; slot++) {
        ag_sprite sprite;
        if (ag_record_is_visible(ag_record_of(before, slot)) &&
            ag_uses_read_slot(uses, slot, &sprite))
            ag_uses_set_standing(uses, sprite, AG_DEVICE_LOST);
    }
    return status;
}
