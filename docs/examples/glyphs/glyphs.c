/* A glyph cache that several threads fill from FreeType and draw from, while the text zooms and the
 * atlas evicts and compacts.
 *
 *     glyphs FONT_FILE
 *
 * A frame: jobs find or add their glyphs; flush; jobs draw from one snapshot; tick. */
#include "../example.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include <pthread.h>
#include <string.h>

enum { JOBS = 4, ZOOM_STEPS = 80, MAX_LINE = 64 };

static const char *const lines[JOBS] = {
    "Sphinx of black quartz, judge my vow.",
    "Pack my box with five dozen liquor jugs!",
    "How vexingly quick daft zebras jump?",
    "0123456789 {([<&@#%>])}",
};

/* A key is compared as bytes, so it must have no padding. */
typedef struct glyph_key {
    uint32_t size, code;
} glyph_key;

/* Travels with the sprite, as its 64 bits of user data. */
typedef union glyph_metrics {
    struct {
        int16_t left, top, advance;
    };
    uint64_t bits;
} glyph_metrics;

/* One line of text. A FreeType face serves one thread at a time, so each job has its own. */
typedef struct job {
    ag_atlas *atlas;
    const ag_cpu *cpu;
    FT_Face face;
    const char *text;
    uint32_t size;
    ag_sprite glyphs[MAX_LINE];
    const ag_snapshot *frame;
    size_t drawn;
} job;

static glyph_metrics rasterize(FT_Face face, glyph_key key)
{
    EXPECT(FT_Set_Pixel_Sizes(face, 0, key.size) == 0);
    EXPECT(FT_Load_Char(face, key.code, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP) == 0);
    glyph_metrics metrics = {.bits = 0};
    metrics.left = (int16_t)face->glyph->bitmap_left;
    metrics.top = (int16_t)face->glyph->bitmap_top;
    metrics.advance = (int16_t)(face->glyph->advance.x / 64);
    return metrics;
}

/* Jobs that miss the same glyph at once both rasterize it, and both get the same sprite. */
static ag_sprite glyph_for(ag_atlas *atlas, FT_Face face, glyph_key key)
{
    ag_sprite glyph;
    if (ag_atlas_find(atlas, &key, sizeof key, &glyph) == AG_OK)
        return glyph;

    glyph_metrics metrics = rasterize(face, key);
    const FT_Bitmap *bitmap = &face->glyph->bitmap; /* a space's is empty, which is fine */
    ag_sprite_desc desc = {
        .struct_size = sizeof desc,
        .flags = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM | AG_SPRITE_CLEAR_GUTTER,
        .width = bitmap->width,
        .height = bitmap->rows,
        .pixels = bitmap->buffer,
        .stride = bitmap->pitch,
        .key = &key,
        .key_size = sizeof key,
        .user_data = metrics.bits,
    };
    TRY(ag_atlas_add(atlas, &desc, &glyph, NULL));
    return glyph;
}

static void *lay_out(void *argument)
{
    job *j = argument;
    for (size_t i = 0; j->text[i]; i++)
        j->glyphs[i] = glyph_for(j->atlas, j->face, (glyph_key){j->size, (uint8_t)j->text[i]});
    return NULL;
}

/* Stands in for drawing: the page must hold just what FreeType renders. */
static void check_glyph(const job *j, glyph_key key, const ag_location *at)
{
    EXPECT(at->user_data == rasterize(j->face, key).bits);
    if (!at->page_id)
        return;
    const FT_Bitmap *bitmap = &j->face->glyph->bitmap;
    EXPECT(at->rect.width == bitmap->width && at->rect.height == bitmap->rows);
    size_t stride;
    const uint8_t *page = ag_cpu_page_pixels(j->cpu, at->page_index, 0, &stride);
    for (size_t y = 0; y < bitmap->rows; y++)
        EXPECT(memcmp(page + (at->rect.y + y) * stride + at->rect.x,
                      bitmap->buffer + y * bitmap->pitch, bitmap->width) == 0);
}

static void *draw(void *argument)
{
    job *j = argument;
    ag_location at[MAX_LINE];
    size_t count = strlen(j->text);
    j->drawn = ag_snapshot_lookup_batch(j->frame, j->glyphs, count, at);
    for (size_t i = 0; i < count; i++)
        if (at[i].flags & AG_LOCATION_VISIBLE)
            check_glyph(j, (glyph_key){j->size, (uint8_t)j->text[i]}, &at[i]);
    return NULL;
}

/* Stands in for a job system. Threads need no registration. */
static void run_jobs(job *jobs, void *(*work)(void *))
{
    pthread_t threads[JOBS];
    for (int i = 0; i < JOBS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, &jobs[i]) == 0);
    for (int i = 0; i < JOBS; i++)
        pthread_join(threads[i], NULL);
}

/* Eviction runs ahead of the zoom, so no glyph has to wait for room. */
static void render(ag_atlas *atlas, job *jobs)
{
    run_jobs(jobs, lay_out);
    TRY(ag_atlas_flush(atlas, NULL, NULL));

    const ag_snapshot *frame = ag_snapshot_acquire(ag_atlas_mapping(atlas));
    for (int i = 0; i < JOBS; i++)
        jobs[i].frame = frame;
    run_jobs(jobs, draw);
    ag_snapshot_release(frame); /* on a GPU, once the frame's fence has passed */
    ag_atlas_tick(atlas);
    TRY(ag_atlas_step(atlas));
    TRY(ag_atlas_reclaim(atlas));

    for (int i = 0; i < JOBS; i++)
        EXPECT(jobs[i].drawn == strlen(jobs[i].text));
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: glyphs FONT_FILE\n", stderr);
        return 2;
    }
    FT_Library freetype;
    EXPECT(FT_Init_FreeType(&freetype) == 0);
    job jobs[JOBS] = {0};
    for (int i = 0; i < JOBS; i++) {
        if (FT_New_Face(freetype, argv[1], 0, &jobs[i].face) != 0) {
            fprintf(stderr, "glyphs: cannot read a font from %s\n", argv[1]);
            FT_Done_FreeType(freetype);
            return 2;
        }
    }

    ag_cpu *cpu;
    TRY(ag_cpu_create(NULL, &cpu));
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .flags = AG_ATLAS_NO_THREADS, /* these frames leave a thread no time to evict in */
        .backend = ag_cpu_backend(cpu),
        .format = AG_FORMAT_R8,
        .page_width = 256,
        .max_pages = 2, /* a few sizes of the text, of the many that it goes through */
    };
    ag_atlas *atlas;
    TRY(ag_atlas_create(&desc, &atlas));
    for (int i = 0; i < JOBS; i++)
        jobs[i] = (job){.atlas = atlas, .cpu = cpu, .face = jobs[i].face, .text = lines[i]};

    for (uint32_t step = 0; step < ZOOM_STEPS; step++) {
        for (int i = 0; i < JOBS; i++)
            jobs[i].size = 12 + (uint32_t)abs((int)(step + 20) % 40 - 20); /* in, and out again */
        render(atlas, jobs);
    }

    ag_atlas_stats stats = {.struct_size = sizeof stats};
    TRY(ag_atlas_get_stats(atlas, &stats));
    printf("%llu glyphs added, %llu evicted and %llu moved; every texel drawn was FreeType's.\n",
           (unsigned long long)stats.sprites_added, (unsigned long long)stats.sprites_evicted,
           (unsigned long long)stats.sprites_moved);
    EXPECT(stats.sprites_evicted > 0 && stats.sprites_late == 0);

    TRY(ag_atlas_destroy(atlas));
    TRY(ag_cpu_destroy(cpu));
    FT_Done_FreeType(freetype);
    return 0;
}
