/* A job is a ticket of the gate and the batches that serve it. Its entries are staged one by one,
 * and then begun together. Only the owner calls these. */
#ifndef AG_JOBS_JOBS_H
#define AG_JOBS_JOBS_H

#include "jobs/staging.h"

typedef struct ag_job {
    ag_link link;
    ag_batch_kind kind; /* uploads or moves */
    ag_ticket ticket;
    bool pending; /* its ticket is */
    bool failed;
    bool awaits_copies;             /* it has patches, which the back end cannot vouch for */
    uint32_t unvouched, unfinished; /* batches */

    /* For whoever began it. */
    struct ag_request *requests;
    ag_serial due;
    size_t move_count;
    uint32_t moved_slots[];
} ag_job;

typedef struct ag_jobs {
    ag_space *space;
    ag_staging staged;
    ag_link pending, ended;          /* oldest first; one that has ended has a batch unfinished */
    size_t move_jobs, moves;         /* in either list */
    ag_link held;                    /* batches of sprites that may be late, by `in_queue` */
    uint64_t late_frame, late_bytes; /* that have gone out in it */
} ag_jobs;

void ag_jobs_init(ag_jobs *jobs, ag_space *space);
void ag_jobs_release(ag_jobs *jobs);
const char *ag_jobs_validate(const ag_jobs *jobs);

/* These two use up what was staged. After a failure nothing else has happened. */
ag_status ag_jobs_begin(ag_jobs *jobs, ag_batch_kind kind, ag_job **job);
/* For removes, which need no job. */
ag_status ag_jobs_publish(ag_jobs *jobs);

/* Sends what is left of this frame's budget of the batches that are held; or all of them. */
void ag_jobs_send_late(ag_jobs *jobs);
void ag_jobs_send_all_late(ag_jobs *jobs);

/* For any report of a batch that has a job. */
void ag_jobs_hear(ag_jobs *jobs, ag_op_batch *batch, ag_report report);
/* Ends a pending job if it can, and returns how; or else AG_INCOMPLETE. */
ag_status ag_jobs_try_commit(ag_jobs *jobs, ag_job *job);
void ag_jobs_free(ag_jobs *jobs, ag_job *job);
/* Whether a job in the list, `pending` or `ended`, has a request that is due by `serial`. */
bool ag_jobs_any_due(const ag_link *list, ag_serial serial);

static inline bool ag_jobs_hold_batches(const ag_jobs *jobs)
{
    return !ag_list_is_empty(&jobs->held);
}

static inline bool ag_job_is_over(const ag_job *job)
{
    return !job->pending && !job->unfinished;
}

static inline ag_job *ag_job_of(const ag_link *link)
{
    return AG_CONTAINER(link, ag_job, link);
}

#endif
