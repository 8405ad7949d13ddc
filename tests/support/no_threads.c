/* Stands in for pthread_create() on a system that has no threads. */
#include "support/testing.h"

int skip_test(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
              void *argument) __asm__("__wrap_pthread_create");

int skip_test(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
              void *argument)
{
    (void)thread, (void)attributes, (void)run, (void)argument;
    skip();
    return -1;
}
