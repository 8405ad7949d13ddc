#include "requests/ledger.h"

#include "base/assert.h"
#include "base/geometry.h"

enum { RUN_SERIALS = 64 };

typedef struct ag_serial_run {
    struct ag_serial_run *next; /* in its bucket */
    uint64_t number;            /* its serials divided by RUN_SERIALS */
    uint64_t open;              /* a bit for each */
} ag_serial_run;

bool ag_ledger_init(ag_ledger *ledger, ag_heap *heap)
{
    ag_mutex_init(&ledger->lock);
    ledger->heap = heap;
    ag_list_init(&ledger->submitted);
    ledger->outcomes = ag_alloc(heap, AG_LEDGER_OUTCOMES * sizeof(ag_outcome));
    return ledger->outcomes && ag_cond_init(&ledger->changed);
}

void ag_ledger_release(ag_ledger *ledger)
{
    ag_heap *heap = ledger->heap;
    AG_EACH_LINK(link, &ledger->submitted) {
        ag_request *request = ag_request_of(link);
        ag_request_return_pixels(request);
        ag_free(heap, request, request->size);
    }
    for (size_t bucket = 0; bucket < AG_LEDGER_BUCKETS; bucket++) {
        for (ag_serial_run *run = ledger->runs[bucket], *next; run; run = next) {
            next = run->next;
            ag_free(heap, run, sizeof *run);
        }
    }
    ag_free(heap, ledger->spare_run, sizeof(ag_serial_run));
    ag_recycler_release(&ledger->recycler, heap);
    ag_free(heap, ledger->outcomes, AG_LEDGER_OUTCOMES * sizeof(ag_outcome));
    ag_cond_release(&ledger->changed);
    ag_mutex_release(&ledger->lock);
}

static uint64_t bit_of(ag_serial serial)
{
    return UINT64_C(1) << serial % RUN_SERIALS;
}

static void drop_if_over(ag_ledger *ledger, ag_serial_run *run)
{
    if (!run || run->open || run == ledger->newest_run)
        return;
    ag_serial_run **link = &ledger->runs[run->number % AG_LEDGER_BUCKETS];
    while (*link != run)
        link = &(*link)->next;
    *link = run->next;
    ag_free(ledger->heap, ledger->spare_run, sizeof *run);
    ledger->spare_run = run;
}

bool ag_ledger_reserve(ag_ledger *ledger)
{
    uint64_t number = (ledger->last_serial + 1) / RUN_SERIALS;
    ag_serial_run *last = ledger->newest_run;
    if (last && last->number == number)
        return true;
    ag_serial_run *run = AG_OR(ledger->spare_run, ag_alloc(ledger->heap, sizeof *run));
    if (!run)
        return false;
    ag_serial_run **bucket = &ledger->runs[number % AG_LEDGER_BUCKETS];
    *run = (ag_serial_run){.next = *bucket, .number = number};
    ledger->newest_run = *bucket = run;
    ledger->spare_run = NULL;
    drop_if_over(ledger, last);
    return true;
}

ag_serial ag_ledger_skip(ag_ledger *ledger)
{
    return ++ledger->last_serial;
}

void ag_ledger_submit(ag_ledger *ledger, ag_request *request)
{
    request->serial = ag_ledger_skip(ledger);
    request->run = ledger->newest_run;
    AG_ASSERT(request->run->number == request->serial / RUN_SERIALS);
    request->run->open |= bit_of(request->serial);
    ag_list_insert_before(&ledger->submitted, &request->in_state);
}

/* None if it is no miss: a compaction has no sprite, and a superseded change lives on in the one
 * that replaced it. The rest of a superseded group does not. */
static ag_sprite sprite_to_name(const ag_request *request)
{
    bool missed = request->status != AG_OK && request->count > (request->status == AG_SUPERSEDED);
    return missed ? request->items[0].sprite : (ag_sprite){0};
}

static ag_miss miss_of(const ag_outcome *outcome)
{
    return (ag_miss){outcome->serial, outcome->missed, (ag_status)outcome->status, 0};
}

static ag_outcome *outcome_back(const ag_ledger *ledger, uint64_t back)
{
    return &ledger->outcomes[(ledger->outcome_count - back) % AG_LEDGER_OUTCOMES];
}

static void age_outcomes(ag_ledger *ledger)
{
    if (ledger->outcome_count >= AG_LEDGER_OUTCOMES / 2) {
        ag_serial halfway = outcome_back(ledger, AG_LEDGER_OUTCOMES / 2)->serial;
        if (!ag_ledger_is_fading(ledger, halfway))
            ledger->newest_fading = halfway;
    }
    if (ledger->outcome_count < AG_LEDGER_OUTCOMES)
        return;
    const ag_outcome *oldest = outcome_back(ledger, AG_LEDGER_OUTCOMES);
    ledger->newest_forgotten = AG_MAX(ledger->newest_forgotten, (ag_serial)oldest->serial);
    if (ledger->outcomes_named + AG_LEDGER_OUTCOMES > ledger->outcome_count)
        return;
    ledger->outcomes_named++;
    if (oldest->missed.bits && !ledger->unnamed.serial)
        ledger->unnamed = miss_of(oldest);
}

void ag_ledger_close(ag_ledger *ledger, const ag_request *request)
{
    AG_ASSERT(request->run->open & bit_of(request->serial));
    request->run->open ^= bit_of(request->serial);
    drop_if_over(ledger, request->run);
    /* The success of one that has waited while many failed would pass for a forgotten failure. */
    if (request->status == AG_OK && !ag_ledger_is_fading(ledger, request->serial))
        return;
    age_outcomes(ledger);
    ledger->outcome_count++;
    *outcome_back(ledger, 1) =
        (ag_outcome){request->serial, request->status, sprite_to_name(request)};
    ledger->newest_kept = AG_MAX(ledger->newest_kept, request->serial);
}

ag_status ag_ledger_outcome(const ag_ledger *ledger, ag_serial serial)
{
    if (!serial || serial > ledger->last_serial)
        return AG_BAD_ARGUMENT;
    uint64_t number = serial / RUN_SERIALS;
    for (const ag_serial_run *run = ledger->runs[number % AG_LEDGER_BUCKETS]; run; run = run->next)
        if (run->number == number && run->open & bit_of(serial))
            return AG_PENDING;
    if (serial > ledger->newest_kept)
        return AG_OK;
    for (uint64_t back = 1; back <= AG_MIN(ledger->outcome_count, AG_LEDGER_OUTCOMES); back++)
        if (outcome_back(ledger, back)->serial == serial)
            return (ag_status)outcome_back(ledger, back)->status;
    return serial <= ledger->newest_forgotten ? AG_FORGOTTEN : AG_OK;
}

bool ag_miss_list_add(ag_miss_list *list, ag_miss miss)
{
    if (list->first == AG_OK)
        list->first = miss.status;
    if (!list->misses)
        return true;
    if (list->count == list->capacity)
        return false;
    list->misses[list->count++] = miss;
    return true;
}

void ag_ledger_name_failures(ag_ledger *ledger, ag_miss_list *list)
{
    if (ledger->unnamed.serial && ag_miss_list_add(list, ledger->unnamed))
        ledger->unnamed.serial = 0;
    for (; ledger->outcomes_named < ledger->outcome_count; ledger->outcomes_named++) {
        const ag_outcome *outcome = &ledger->outcomes[ledger->outcomes_named % AG_LEDGER_OUTCOMES];
        if (outcome->missed.bits && !ag_miss_list_add(list, miss_of(outcome)))
            return;
    }
}

bool ag_ledger_sleep(ag_ledger *ledger, uint64_t deadline)
{
    ledger->sleepers++;
    bool in_time = ag_cond_wait(&ledger->changed, &ledger->lock, deadline);
    ledger->sleepers--;
    return in_time;
}

void ag_ledger_wake_sleepers(ag_ledger *ledger)
{
    if (ledger->sleepers)
        ag_cond_broadcast(&ledger->changed);
}

const char *ag_ledger_validate(const ag_ledger *ledger)
{
    ag_serial serial = 0;
    AG_EACH_LINK(link, &ledger->submitted) {
        const ag_request *request = ag_request_of(link);
        AG_VERIFY(request->state == AG_SUBMITTED && request->serial > serial);
        serial = request->serial;
        AG_VERIFY(ag_ledger_outcome(ledger, serial) == AG_PENDING);
    }
    for (size_t bucket = 0; bucket < AG_LEDGER_BUCKETS; bucket++)
        for (const ag_serial_run *run = ledger->runs[bucket]; run; run = run->next)
            AG_VERIFY(run->number % AG_LEDGER_BUCKETS == bucket &&
                      (run->open || run == ledger->newest_run));
    AG_VERIFY(ledger->outcomes_named <= ledger->outcome_count);
    AG_VERIFY(ledger->newest_forgotten <= ledger->newest_fading);
    AG_VERIFY(ledger->queued_changes || !ledger->queued_bytes);
    return NULL;
}
