/* The threads behind ag_threads: an owner, an upkeep thread, a reclaimer and workers, serving any
 * number of members. They know nothing of atlases: a member is three functions and the grace
 * periods that it needs. */
#ifndef AG_SYNC_CREW_H
#define AG_SYNC_CREW_H

#include "atlasgate/threads.h"
#include "base/list.h"
#include "sync/rcu.h"
#include "sync/roster.h"

enum { AG_MEMBER_GRACES = 2 };

typedef struct ag_member {
    /* On the owner thread, when `summoned` or at the time that it last returned. */
    uint64_t (*step)(struct ag_member *member, bool summoned);
    /* On the upkeep thread, when summoned; may be NULL. Members take turns, so long work does a
     * slice and summons the thread again. */
    void (*upkeep)(struct ag_member *member);
    /* On any number of workers at once. */
    void (*work)(struct ag_member *member);
    ag_grace *graces[AG_MEMBER_GRACES];

    /* The crew's; zeros to start with. */
    ag_roster_entry for_owner, for_upkeep, for_reclaimer;
    uint64_t next_step, stamps[AG_MEMBER_GRACES];
    ag_link among_jobs;
    uint32_t workers_wanted, workers_busy;
    bool refuses_workers;
} ag_member;

void ag_crew_join(ag_threads *crew, ag_member *member);
/* Returns once no thread of the crew is using the member. */
void ag_crew_leave(ag_threads *crew, ag_member *member);
uint32_t ag_crew_worker_count(const ag_threads *crew);

/* These two take no lock, and only read if the member is summoned already. A call of `step` or
 * `upkeep` follows that sees every atomic store made before the summons. */
void ag_crew_summon_owner(ag_threads *crew, ag_member *member);
void ag_crew_summon_upkeep(ag_threads *crew, ag_member *member);
/* Takes a lock that the owner takes too, so it is not for the upkeep thread. */
void ag_crew_summon_workers(ag_threads *crew, ag_member *member, size_t count);
/* The owner is summoned for each member whose grace period has then passed. */
void ag_crew_summon_reclaimer(ag_threads *crew);

#endif
