/* A fault on one of the atlas's threads reaches the host's crash reporter. */
#include "support/testing.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORTED_ON_ANOTHER_THREAD = 42 };

static _Thread_local bool is_the_hosts_thread;

static void report_crash(int number)
{
    _exit(number == SIGSEGV && !is_the_hosts_thread ? REPORTED_ON_ANOTHER_THREAD : 1);
}

static void lend_pixels_that_cannot_be_read(void)
{
    on_broken_requirement = NULL; /* or a failure would go on to the next test */
    is_the_hosts_thread = true;
    signal(SIGSEGV, report_crash);
    host *h = host_create((host_options){.cpu = true, .threads = true});
    HOST_START(h, .page_width = 64);
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .flags = AG_SPRITE_BORROW_PIXELS,
                           .width = 8,
                           .height = 8,
                           .pixels =
                               mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    ag_sprite sprite;
    REQUIRE_OK(ag_atlas_add(h->atlas, &desc, &sprite, NULL));
    sleep(HANG_NS / 1000000000);
    _exit(0);
}

TEST(the_hosts_handler_runs_when_a_worker_faults)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0)
        lend_pixels_that_cannot_be_read();
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), REPORTED_ON_ANOTHER_THREAD);
}
