/* The threads behind ag_threads: an owner, a reclaimer and workers, serving any number of members.
 * They know nothing of atlases: a member is two functions and the grace periods that it needs. */
#ifndef AG_SYNC_CREW_H
#define AG_SYNC_CREW_H

#include "atlasgate/threads.h"
#include "base/list.h"
#include "sync/rcu.h"

enum { AG_MEMBER_GRACES = 2 };

typedef struct ag_member {
    /* On the owner thread, when `summoned` or at the time that it last returned. */
    uint64_t (*step)(struct ag_member *member, bool summoned);
    /* On any number of workers at once. */
    void (*work)(struct ag_member *member);
    ag_grace *graces[AG_MEMBER_GRACES];

    /* The crew's; zeros to start with. */
    atomic_bool summoned;
    ag_link among_members, among_jobs;
    uint64_t next_step, stamps[AG_MEMBER_GRACES];
    uint32_t users, workers_wanted;
    bool leaving;
} ag_member;

void ag_crew_join(ag_threads *crew, ag_member *member);
/* Returns once no thread of the crew is using the member. */
void ag_crew_leave(ag_threads *crew, ag_member *member);
uint32_t ag_crew_worker_count(const ag_threads *crew);

void ag_crew_summon_owner(ag_threads *crew, ag_member *member);
void ag_crew_summon_workers(ag_threads *crew, ag_member *member, size_t count);
/* The owner is summoned for each member whose grace period has then passed. */
void ag_crew_summon_reclaimer(ag_threads *crew);

#endif
