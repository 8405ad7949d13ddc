/* The batches of sprites that may be late are held back, and go out a frame's budget at a time. */
#include "jobs/jobs.h"

void ag_jobs_send_late(ag_jobs *jobs)
{
    ag_outbox *outbox = jobs->space->outbox;
    if (jobs->late_frame != outbox->frame)
        jobs->late_bytes = 0;
    jobs->late_frame = outbox->frame;
    AG_EACH_LINK(link, &jobs->held) {
        ag_op_batch *batch = ag_batch_in_queue(link);
        if (jobs->late_bytes &&
            jobs->late_bytes + batch->upload_bytes > jobs->space->settings->desc.late_budget)
            return;
        jobs->late_bytes += batch->upload_bytes;
        ag_list_unlink(link);
        ag_outbox_send(outbox, batch);
    }
}

void ag_jobs_send_all_late(ag_jobs *jobs)
{
    if (ag_jobs_hold_batches(jobs))
        ag_outbox_send_all(jobs->space->outbox, &jobs->held);
}
