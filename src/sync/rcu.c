#include "sync/rcu.h"

#include "atlasgate/base.h"
#include "platform/thread.h"

void ag_grace_pass(ag_grace *grace, uint64_t stamp)
{
    uint64_t passed = ag_grace_passed(grace);
    /* [passed] At least release; pairs with ag_grace_passed(). */
    while (passed < stamp && !atomic_compare_exchange_weak(&grace->passed, &passed, stamp)) {
    }
}

ag_status ag_enable_fork(void)
{
    /* Process-wide, as fork handlers are: a second set would deadlock on liburcu's locks. */
    static ag_mutex lock = AG_MUTEX_INITIALIZER;
    static bool installed;
    ag_mutex_lock(&lock);
    if (!installed)
        installed = ag_rcu_survive_fork();
    ag_status status = installed ? AG_OK : AG_OUT_OF_MEMORY;
    ag_mutex_unlock(&lock);
    return status;
}
