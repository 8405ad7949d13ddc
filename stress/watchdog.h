/* Ends a run that has stopped getting anywhere. It is a thread, since a grace period blocks
 * signals. */
#ifndef STRESS_WATCHDOG_H
#define STRESS_WATCHDOG_H

void watchdog_start(double limit_seconds);
/* Starts the wait afresh. Both strings say what is awaited, and must stay valid. */
void watchdog_await(const char *who, const char *what);
void watchdog_stop(void);

#endif
