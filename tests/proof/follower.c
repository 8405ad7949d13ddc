#include "require.h"
#include "scene.h"

#include <stdlib.h>

struct follower {
    uint64_t epoch;
    scene cached;
    uint32_t row_count;
    ag_table_row *rows;
    ag_table_row *uploaded; /* as on a GPU: only the dirty ranges are copied here */
};

follower *follower_create(void)
{
    return must_allocate(1, sizeof(follower));
}

void follower_destroy(follower *consumer)
{
    free(consumer->rows);
    free(consumer->uploaded);
    free(consumer);
}

static void replace_slot(scene *cached, const ag_sprite_info *change)
{
    for (size_t i = 0; i < cached->count; i++)
        if (AG_SPRITE_SLOT(cached->sprites[i].sprite) == AG_SPRITE_SLOT(change->sprite))
            scene_remove(cached, cached->sprites[i].sprite);
    if (change->location.flags & AG_LOCATION_VISIBLE)
        scene_put(cached, change);
}

static void follow_changes(follower *consumer, const ag_snapshot *snapshot, rng *random)
{
    ag_sprite_info changes[8];
    uint32_t cursor = 0;
    for (;;) {
        size_t capacity = rng_between(random, 1, COUNT_OF(changes));
        size_t count = ag_snapshot_changes(snapshot, consumer->epoch, &cursor, changes, capacity);
        if (!count)
            return;
        REQUIRE(count <= capacity && consumer->epoch < ag_snapshot_epoch(snapshot));
        for (size_t i = 0; i < count; i++)
            replace_slot(&consumer->cached, &changes[i]);
    }
}

static void grow_table(ag_table_row **rows, uint32_t old_count, uint32_t new_count)
{
    ag_table_row *larger = must_allocate(new_count ? new_count : 1, sizeof *larger);
    if (*rows)
        memcpy(larger, *rows, old_count * sizeof *larger);
    free(*rows);
    *rows = larger;
}

static void follow_table(follower *consumer, const ag_snapshot *snapshot, rng *random)
{
    uint32_t needed = ag_snapshot_table_rows(snapshot);
    REQUIRE(needed >= consumer->row_count);
    if (needed > consumer->row_count || !consumer->rows) {
        grow_table(&consumer->rows, consumer->row_count, needed);
        grow_table(&consumer->uploaded, consumer->row_count, needed);
        consumer->row_count = needed;
    }
    ag_row_range dirty[4];
    size_t capacity = rng_between(random, 1, COUNT_OF(dirty)), count = capacity;
    REQUIRE_OK(ag_snapshot_update_table(snapshot, consumer->rows, needed, &consumer->epoch, dirty,
                                        &count));
    REQUIRE_EQUAL(consumer->epoch, ag_snapshot_epoch(snapshot));
    REQUIRE(count <= capacity);
    uint32_t end = 0;
    for (size_t i = 0; i < count; i++) {
        REQUIRE(dirty[i].first >= end && dirty[i].count);
        end = dirty[i].first + dirty[i].count;
        REQUIRE(end <= needed);
        memcpy(&consumer->uploaded[dirty[i].first], &consumer->rows[dirty[i].first],
               dirty[i].count * sizeof(ag_table_row));
    }
}

static void require_row_shows(const follower *consumer, const ag_sprite_info *wanted)
{
    REQUIRE(AG_SPRITE_SLOT(wanted->sprite) < consumer->row_count);
    const ag_table_row *row = &consumer->uploaded[AG_SPRITE_SLOT(wanted->sprite)];
    REQUIRE_EQUAL((uint64_t)row->sprite_high << 32 | row->sprite_low, wanted->sprite.bits);
    ag_location drawn = wanted->location;
    drawn.page_index = (uint16_t)row->page_index;
    drawn.flags = (uint8_t)row->flags;
    drawn.u0 = row->u0, drawn.v0 = row->v0, drawn.u1 = row->u1, drawn.v1 = row->v1;
    require_same_location(&drawn, &wanted->location);
}

void follower_catch_up(follower *consumer, const ag_snapshot *snapshot, const scene *shown,
                       rng *random)
{
    if (consumer->epoch > ag_snapshot_epoch(snapshot)) {
        REQUIRE_STATUS(ag_snapshot_update_table(snapshot, consumer->rows, consumer->row_count,
                                                &consumer->epoch, NULL, NULL),
                       AG_BAD_ARGUMENT);
        return;
    }
    follow_changes(consumer, snapshot, random);
    follow_table(consumer, snapshot, random);

    REQUIRE_EQUAL(consumer->cached.count, shown->count);
    for (size_t i = 0; i < shown->count; i++) {
        const ag_sprite_info *cached = scene_find(&consumer->cached, shown->sprites[i].sprite);
        REQUIRE(cached);
        require_same_location(&cached->location, &shown->sprites[i].location);
        require_row_shows(consumer, &shown->sprites[i]);
    }
    size_t rows_in_use = 0;
    for (uint32_t row = 0; row < consumer->row_count; row++)
        rows_in_use += consumer->uploaded[row].sprite_low || consumer->uploaded[row].sprite_high;
    REQUIRE_EQUAL(rows_in_use, shown->count);
}
