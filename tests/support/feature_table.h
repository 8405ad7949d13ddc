/* The optional features of an atlas. An entry in feature_table.c is all it takes to join
 *  - the walks of tests/model: each has one feature for certain, and the others by chance;
 *  - the test that fails each allocation in turn, which takes one walk for each feature;
 *  - the stress: see stress/atlas/atlas_subject.c.
 * If the feature changes what a call may answer, the model has to learn that too. */
#ifndef AG_TESTS_SUPPORT_FEATURE_TABLE_H
#define AG_TESTS_SUPPORT_FEATURE_TABLE_H

#include "atlasgate/atlas.h"
#include "support/rng.h"

enum { MOST_FEATURES = 64 };
enum {
    NOT_FOR_IMPORTS =
        AG_SPRITE_CLEAR_GUTTER | AG_SPRITE_RGB8 | AG_SPRITE_STRAIGHT_ALPHA | AG_SPRITE_SPREAD_COLOUR
};

/* An entry sets only the members that it needs. */
typedef struct feature {
    const char *name;
    uint32_t percent; /* of random atlases have it */
    uint32_t atlas_flags;
    /* Other settings. The desc has its format, levels and pages already. */
    void (*configure)(ag_atlas_desc *desc, rng *random);
    uint32_t sprite_flags;
    uint32_t tags; /* how many different ones its share of the sprites get */
    /* Made now and then, on any thread that may wait, and perhaps without memory. */
    void (*call)(ag_atlas *atlas, rng *random);
    uint32_t share;    /* percent of sprites that get the flags, or of turns that make the call */
    bool starts_moves; /* after the call, sprites may move even in an atlas without compaction */
} feature;

extern const feature features[];
extern const size_t feature_count;

/* The share of each feature that an atlas has, and 0 for the others. */
typedef struct feature_set {
    uint8_t shares[MOST_FEATURES];
} feature_set;

/* Has the feature whose index is `certain`, and the others by chance. */
feature_set features_draw(rng *random, size_t certain);
feature_set features_all(void);
size_t feature_index(const char *name);

void features_configure(const feature_set *set, ag_atlas_desc *desc, rng *random);
uint32_t features_sprite_flags(const feature_set *set, rng *random);
uint64_t features_sprite_tag(const feature_set *set, rng *random);
/* Without those that contradict another, or that such an atlas refuses. */
uint32_t features_usable_flags(const ag_atlas_desc *desc, uint32_t flags);
/* For a feature that the walk and the stress make use of themselves: whether to, this time. */
bool features_chance(const feature_set *set, const char *name, rng *random);
/* Gives each call a turn, and returns whether one that was made starts moves. */
bool features_call(const feature_set *set, ag_atlas *atlas, rng *random);

#endif
