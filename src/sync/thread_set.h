/* The threads behind ag_threads: an owner, an upkeep thread, a reclaimer and workers, serving any
 * number of clients. They know nothing of atlases: a client is three functions and the grace
 * periods that it needs. */
#ifndef AG_SYNC_THREAD_SET_H
#define AG_SYNC_THREAD_SET_H

#include "atlasgate/threads.h"
#include "base/list.h"
#include "sync/client_list.h"
#include "sync/rcu.h"

enum { AG_CLIENT_GRACES = 2 };

typedef struct ag_client {
    /* On the owner thread, when `woken` or at the time that it last returned. */
    uint64_t (*step)(struct ag_client *client, bool woken);
    /* On the upkeep thread, when woken; may be NULL. Clients take turns, so long work does a
     * slice and wakes the thread again. */
    void (*upkeep)(struct ag_client *client);
    /* On any number of workers at once. */
    void (*work)(struct ag_client *client);
    ag_grace *graces[AG_CLIENT_GRACES];

    /* For the threads' own use; zeros to start with. */
    ag_client_entry for_owner, for_upkeep, for_reclaimer;
    uint64_t next_step, stamps[AG_CLIENT_GRACES];
    ag_link among_jobs;
    uint32_t workers_wanted, workers_busy;
    bool refuses_workers;
} ag_client;

void ag_threads_attach(ag_threads *set, ag_client *client);
/* Returns once none of the threads is using the client. */
void ag_threads_detach(ag_threads *set, ag_client *client);
uint32_t ag_threads_worker_count(const ag_threads *set);

/* These two take no lock, and only read if the client has a wake pending. A call of `step` or
 * `upkeep` follows that sees every atomic store made before the wake. */
void ag_threads_wake_owner(ag_threads *set, ag_client *client);
void ag_threads_wake_upkeep(ag_threads *set, ag_client *client);
/* Takes a lock that the owner takes too, so it is not for the upkeep thread. */
void ag_threads_wake_workers(ag_threads *set, ag_client *client, size_t count);
/* The owner is woken for each client whose grace period has then passed. */
void ag_threads_wake_reclaimer(ag_threads *set);

#endif
