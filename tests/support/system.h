/* What a test may ask of the system that it runs on. Every system has <pthread.h> and usleep(). */
#ifndef AG_TESTS_SUPPORT_SYSTEM_H
#define AG_TESTS_SUPPORT_SYSTEM_H

#include "platform/system.h"

/* fork(), signals, mmap() and limits. */
#if AG_WINDOWS || defined(__EMSCRIPTEN__)
#define HAS_PROCESSES 0
#else
#define HAS_PROCESSES 1
#endif

/* Without threads, a test is skipped as it tries to start one. */
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define HAS_THREADS 0
#else
#define HAS_THREADS 1
#endif

#endif
