/* Stands between the program and pthread_create(), by the linker's --wrap. */
#ifndef AG_TESTS_ATLAS_THREAD_WATCH_H
#define AG_TESTS_ATLAS_THREAD_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Forgets the threads so far. The `nth` from now is refused; 0 is none. */
void thread_watch_begin(size_t nth);
bool thread_watch_refused(void);
/* Those whose function has not returned. */
size_t thread_watch_running(void);
/* The processor time of the threads since thread_watch_begin(), none of which has ended. */
uint64_t thread_watch_cpu_ns(void);

#endif
