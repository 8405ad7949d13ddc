#include "service/ledger.h"

#include "base/geometry.h"
#include "platform/clock.h"

bool ag_ledger_init(ag_ledger *ledger, ag_heap *heap)
{
    bool can_wait = ag_cond_init(&ledger->changed);
    ag_mutex_init(&ledger->lock);
    ag_list_init(&ledger->open);
    for (size_t bucket = 0; bucket < AG_LEDGER_BUCKETS; bucket++)
        ag_list_init(&ledger->buckets[bucket]);
    ledger->failures = ag_alloc(heap, AG_LEDGER_FAILURES * sizeof(ag_failure));
    return can_wait && ledger->failures;
}

void ag_ledger_release(ag_ledger *ledger, ag_heap *heap)
{
    AG_EACH_LINK(link, &ledger->open)
        ag_request_free(AG_CONTAINER(link, ag_request, by_serial), heap);
    ag_free(heap, ledger->failures, AG_LEDGER_FAILURES * sizeof(ag_failure));
    ag_cond_release(&ledger->changed);
    ag_mutex_release(&ledger->lock);
}

void ag_ledger_open(ag_ledger *ledger, ag_request *request)
{
    request->serial = request->due = ++ledger->last_serial;
    ag_list_insert_before(&ledger->open, &request->by_serial);
    ag_list_insert_before(&ledger->buckets[request->serial % AG_LEDGER_BUCKETS],
                          &request->in_bucket);
}

/* None if it is no miss: a compaction has no sprite, and a superseded change lives on in the one
 * that replaced it. The rest of a superseded group does not. */
static ag_sprite sprite_to_name(const ag_request *request)
{
    bool missed = request->count > (request->status == AG_SUPERSEDED);
    return missed ? request->items[0].sprite : (ag_sprite){0};
}

static bool is_miss(const ag_failure *failure)
{
    return failure->sprite.bits;
}

static ag_miss miss_of(const ag_failure *failure)
{
    return (ag_miss){failure->serial, failure->sprite, (ag_status)failure->status, 0};
}

static void make_room_for_failure(ag_ledger *ledger)
{
    if (ledger->failure_count < AG_LEDGER_FAILURES)
        return;
    const ag_failure *oldest = &ledger->failures[ledger->failure_count % AG_LEDGER_FAILURES];
    ledger->newest_forgotten = AG_MAX(ledger->newest_forgotten, (ag_serial)oldest->serial);
    if (ledger->failures_named + AG_LEDGER_FAILURES > ledger->failure_count)
        return;
    ledger->failures_named++;
    if (is_miss(oldest) && !ledger->unnamed.serial)
        ledger->unnamed = miss_of(oldest);
}

void ag_ledger_close(ag_ledger *ledger, ag_request *request)
{
    ag_list_unlink(&request->by_serial);
    ag_list_unlink(&request->in_bucket);
    if (request->status == AG_OK)
        return;
    make_room_for_failure(ledger);
    ledger->failures[ledger->failure_count++ % AG_LEDGER_FAILURES] =
        (ag_failure){request->serial, request->status, sprite_to_name(request)};
    ledger->newest_failure = AG_MAX(ledger->newest_failure, request->serial);
}

ag_status ag_ledger_outcome(const ag_ledger *ledger, ag_serial serial)
{
    if (!serial || serial > ledger->last_serial)
        return AG_BAD_ARGUMENT;
    AG_EACH_LINK(link, &ledger->buckets[serial % AG_LEDGER_BUCKETS])
        if (AG_CONTAINER(link, ag_request, in_bucket)->serial == serial)
            return AG_PENDING;
    if (serial > ledger->newest_failure)
        return AG_OK;
    for (uint64_t back = 1; back <= AG_MIN(ledger->failure_count, AG_LEDGER_FAILURES); back++) {
        const ag_failure *failure =
            &ledger->failures[(ledger->failure_count - back) % AG_LEDGER_FAILURES];
        if (failure->serial == serial)
            return (ag_status)failure->status;
    }
    return serial <= ledger->newest_forgotten ? AG_FORGOTTEN : AG_OK;
}

typedef struct miss_list {
    ag_miss *misses; /* NULL takes any number, and keeps none */
    size_t count, capacity;
    ag_status first;
} miss_list;

/* False if it did not fit. */
static bool name(miss_list *list, ag_miss miss)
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

ag_status ag_ledger_name_misses(ag_ledger *ledger, ag_serial last, ag_miss *misses, size_t *count)
{
    miss_list list = {misses, 0, misses ? *count : 0, AG_OK};
    if (ledger->unnamed.serial && name(&list, ledger->unnamed))
        ledger->unnamed.serial = 0;
    for (; ledger->failures_named < ledger->failure_count; ledger->failures_named++) {
        const ag_failure *failure = &ledger->failures[ledger->failures_named % AG_LEDGER_FAILURES];
        if (is_miss(failure) && !name(&list, miss_of(failure)))
            break;
    }
    AG_EACH_LINK(link, &ledger->open) {
        const ag_request *request = AG_CONTAINER(link, ag_request, by_serial);
        if (request->count && request->due <= last &&
            !name(&list, (ag_miss){request->serial, request->items[0].sprite, AG_PENDING, 0}))
            break;
    }
    if (count)
        *count = list.count;
    return list.first;
}

bool ag_ledger_sleep(ag_ledger *ledger, uint64_t deadline)
{
    return ag_cond_wait(&ledger->changed, &ledger->lock, deadline);
}
