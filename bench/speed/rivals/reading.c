#include "rivals/reading.h"

uint64_t newest_epoch(const ag_mapping *mapping)
{
    const ag_snapshot *snapshot = ag_read_begin(mapping);
    uint64_t epoch = ag_snapshot_epoch(snapshot);
    ag_read_end(snapshot);
    return epoch;
}

size_t read_batch(sources *from, const ag_sprite *sprites, size_t count, ag_location *locations)
{
    const ag_snapshot *snapshot = ag_read_begin(from->mapping);
    size_t visible = ag_snapshot_lookup_batch(snapshot, sprites, count, locations);
    ag_read_end(snapshot);
    return visible;
}

size_t read_batch_held(sources *from, const ag_sprite *sprites, size_t count,
                       ag_location *locations)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(from->mapping);
    size_t visible = ag_snapshot_lookup_batch(snapshot, sprites, count, locations);
    ag_snapshot_release(snapshot);
    return visible;
}

size_t read_singly(sources *from, const ag_sprite *sprites, size_t count, ag_location *locations)
{
    size_t visible = 0;
    const ag_snapshot *snapshot = ag_read_begin(from->mapping);
    for (size_t i = 0; i < count; i++)
        visible += ag_snapshot_lookup(snapshot, sprites[i], &locations[i]) == AG_OK;
    ag_read_end(snapshot);
    return visible;
}

size_t read_section_each(sources *from, const ag_sprite *sprites, size_t count,
                         ag_location *locations)
{
    size_t visible = 0;
    for (size_t i = 0; i < count; i++) {
        const ag_snapshot *snapshot = ag_read_begin(from->mapping);
        visible += ag_snapshot_lookup(snapshot, sprites[i], &locations[i]) == AG_OK;
        ag_read_end(snapshot);
    }
    return visible;
}

size_t read_flat_records(sources *from, const ag_sprite *sprites, size_t count,
                         ag_location *locations)
{
    return flat_lookup_records(from->array, sprites, count, locations);
}

size_t read_flat_answers(sources *from, const ag_sprite *sprites, size_t count,
                         ag_location *locations)
{
    return flat_lookup_answers(from->array, sprites, count, locations);
}

size_t read_lfht(sources *from, const ag_sprite *sprites, size_t count, ag_location *locations)
{
    return tables_lookup_lfht(from->hashed, sprites, count, locations);
}

size_t read_ck(sources *from, const ag_sprite *sprites, size_t count, ag_location *locations)
{
    return tables_lookup_ck(from->hashed, sprites, count, locations);
}

size_t read_locked(sources *from, const ag_sprite *sprites, size_t count, ag_location *locations)
{
    pthread_rwlock_rdlock(&from->lock);
    size_t visible = 0;
    for (size_t i = 0; i < count; i++)
        visible += flat_lookup(from->array, sprites[i], &locations[i]);
    pthread_rwlock_unlock(&from->lock);
    return visible;
}

size_t read_lock_each(sources *from, const ag_sprite *sprites, size_t count, ag_location *locations)
{
    size_t visible = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_rwlock_rdlock(&from->lock);
        visible += flat_lookup(from->array, sprites[i], &locations[i]);
        pthread_rwlock_unlock(&from->lock);
    }
    return visible;
}
