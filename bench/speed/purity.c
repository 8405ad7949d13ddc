/* Shows that a commit allocates nothing, and frees nothing and makes no system call before it has
 * published. (Afterwards it may free its ticket, and then the allocator does what it likes.)
 *
 * A child process readies many tickets, has seccomp turn each of its system calls into a signal
 * that is counted, and commits them. It then does each forbidden thing once, to show that the
 * counters count. */
#include "benchmarks.h"
#include "rivals/reading.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPRITES = 1 << 16, TICKETS = 256 };

typedef struct tally {
    size_t allocations, early_frees, system_calls;
} tally;

/* Shared with the child, which cannot write to a file. */
typedef struct findings {
    bool watched;
    size_t commits;
    tally in_commits, in_control;
} findings;

typedef struct watch {
    const ag_allocator *inner;
    const ag_mapping *mapping; /* NULL until the watch begins */
    uint64_t epoch;            /* before the commit that is under way */
    tally counted;
} watch;

static atomic_size_t trapped_calls;

static void count_trap(int signal_number)
{
    (void)signal_number;
    trapped_calls++;
}

/* From here on the process can only return from a signal and exit. */
static bool trap_system_calls(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {COUNT_OF(rules), rules};
    struct sigaction action = {.sa_handler = count_trap};
    return sigaction(SIGSYS, &action, NULL) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static void *watched_allocate(void *user, size_t size, size_t alignment)
{
    watch *self = user;
    if (!self->mapping)
        return self->inner->allocate(self->inner->user, size, alignment);
    self->counted.allocations++;
    return NULL;
}

static void watched_release(void *user, void *memory, size_t size)
{
    watch *self = user;
    if (self->mapping)
        self->counted.early_frees += newest_epoch(self->mapping) == self->epoch;
    else
        self->inner->release(self->inner->user, memory, size);
}

static tally take_tally(watch *self)
{
    tally counted = self->counted;
    counted.system_calls = atomic_exchange(&trapped_calls, 0);
    self->counted = (tally){0};
    return counted;
}

static void watch_commits(const settings *run, findings *found)
{
    watch watcher = {.inner = run->allocator};
    ag_allocator hooks = {&watcher, watched_allocate, watched_release};
    sprite_grid *grid = grid_create(SPRITES, &hooks);
    ag_ticket tickets[TICKETS];
    for (size_t i = 0; i < TICKETS; i++) {
        tickets[i] = grid_begin(grid, i % GRID_MOST_MOVES + 1);
        REQUIRE_OK(ag_gate_report_batch(grid->gate, tickets[i], NULL, 0, AG_REPORT_FINISHED));
    }

    watcher.mapping = grid->mapping;
    watcher.epoch = newest_epoch(grid->mapping);
    found->watched = trap_system_calls();
    for (size_t i = 0; i < TICKETS; i++, watcher.epoch++)
        found->commits += ag_gate_try_commit(grid->gate, tickets[i]) == AG_OK;
    found->in_commits = take_tally(&watcher);

    hooks.release(&watcher, hooks.allocate(&watcher, 1, 1), 1);
    syscall(SYS_getppid);
    found->in_control = take_tally(&watcher);
}

/* These are counts, not times, so even a smoke test may fail on them. */
static void check_tally(const char *scenario, tally counted, bool watched, size_t expected)
{
    report_value("purity", scenario, "allocations", (double)counted.allocations);
    report_value("purity", scenario, "frees before the publish", (double)counted.early_frees);
    if (watched)
        report_value("purity", scenario, "system calls", (double)counted.system_calls);
    if (counted.allocations != expected || counted.early_frees != expected ||
        (watched && counted.system_calls != expected))
        FAIL_BECAUSE("%s: the count of allocations, frees or system calls is wrong", scenario);
}

void bench_purity(const settings *run)
{
    findings *found =
        mmap(NULL, sizeof *found, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE_THAT(found != MAP_FAILED, "expected memory to share with a child");
    pid_t child = fork();
    if (child == 0) {
        watch_commits(run, found);
        _exit(0);
    }
    int status = 0;
    REQUIRE_THAT(child > 0 && waitpid(child, &status, 0) == child && status == 0,
                 "expected the child to finish");
    REQUIRE_THAT(found->commits == TICKETS, "expected every ticket to commit");
    if (!found->watched)
        fputs("bench: seccomp was refused, so system calls are not counted\n", stderr);
    check_tally("256 commits", found->in_commits, found->watched, 0);
    check_tally("control: one of each", found->in_control, found->watched, 1);
    munmap(found, sizeof *found);
}
