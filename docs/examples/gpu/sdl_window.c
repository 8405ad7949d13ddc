/* An SDL2 and OpenGL window: a battle on the left, and on the right its atlas, compacting.
 *
 *     sdl_window [FRAMES [SCREENSHOT.bmp]]
 *
 * Space switches compaction off and on. */
#include "battle.h"
#include "renderers/gl_renderer.h"

#include <SDL.h>

enum { VIEW = 600, PAGE_SIDE = 192, PAGES_ACROSS = 3, CELL = VIEW / PAGES_ACROSS };
enum { MARGIN = (CELL - PAGE_SIDE) / 2, MOVE_BUDGET = 3000 };

typedef struct app {
    SDL_Window *window;
    gl_renderer renderer;
    ag_gl *gl;
    ag_atlas *atlas;
    battle *fight;
    bool is_compacting;
} app;

static void *find_function(void *user, const char *name)
{
    (void)user;
    return SDL_GL_GetProcAddress(name);
}

static void create_atlas(app *self)
{
    ag_gl_desc gl_desc = {.struct_size = sizeof gl_desc, .get_proc_address = find_function};
    TRY(ag_gl_create(&gl_desc, &self->gl));
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .backend = ag_gl_backend(self->gl),
        .page_width = PAGE_SIDE,
        .max_pages = PAGES_ACROSS * PAGES_ACROSS,
        .move_budget = MOVE_BUDGET, /* slow enough to watch */
    };
    TRY(ag_atlas_create(&desc, &self->atlas));
}

/* `y` is from the top. */
static void fill(uint32_t x, uint32_t y, uint32_t side, float grey)
{
    glEnable(GL_SCISSOR_TEST);
    glScissor((GLint)x, (GLint)(VIEW - y - side), (GLsizei)side, (GLsizei)side);
    glClearColor(grey, grey, grey * 1.2f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

static ag_rect on_map(uint32_t page_index, ag_rect rect)
{
    rect.x += page_index % PAGES_ACROSS * CELL + MARGIN;
    rect.y += page_index / PAGES_ACROSS * CELL + MARGIN;
    return rect;
}

static float to_clip_space(uint32_t pixels)
{
    return 2 * (float)pixels / VIEW - 1;
}

static void draw_view(app *self, GLint x, const scene *drawn, quad *quads)
{
    for (uint32_t i = 0; i < drawn->quad_count; i++) { /* GL's y is upwards */
        quads[i].y0 = -quads[i].y0;
        quads[i].y1 = -quads[i].y1;
    }
    glViewport(x, 0, VIEW, VIEW);
    gl_renderer_draw(&self->renderer, self->gl, drawn);
}

static void draw(app *self, uint64_t frame, const ag_snapshot *snapshot)
{
    quad quads[FIGHTERS];
    scene drawn = {frame, snapshot, quads, battle_quads(self->fight, snapshot, VIEW, quads), false};
    fill(0, 0, VIEW, 0.13f);
    draw_view(self, 0, &drawn, quads);

    /* The same sprites again, each where it lies on its page. */
    fill(VIEW, 0, VIEW, 0.04f);
    for (uint32_t index = 0; index < PAGES_ACROSS * PAGES_ACROSS; index++) {
        ag_rect page = on_map(index, (ag_rect){0});
        fill(VIEW + page.x, page.y, PAGE_SIDE, ag_gl_get_page(self->gl, index).id ? 0.25f : 0.07f);
    }
    for (quad *each = quads; each < quads + drawn.quad_count; each++) {
        ag_location at;
        TRY(ag_snapshot_lookup(snapshot, each->sprite, &at));
        ag_rect rect = on_map(at.page_index, at.rect);
        *each = (quad){each->sprite, to_clip_space(rect.x), to_clip_space(rect.y),
                       to_clip_space(rect.x + rect.width), to_clip_space(rect.y + rect.height)};
    }
    draw_view(self, VIEW, &drawn, quads);
}

static void describe(app *self)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    char title[128];
    TRY(ag_atlas_get_stats(self->atlas, &stats));
    snprintf(title, sizeof title, "%u sprites on %u pages, %llu moves; compaction is %s (Space)",
             stats.sprites, stats.pages, (unsigned long long)stats.sprites_moved,
             self->is_compacting ? "on" : "off");
    SDL_SetWindowTitle(self->window, title);
}

static bool handle_events(app *self)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE)
            return false;
        if (key == SDLK_SPACE) {
            self->is_compacting = !self->is_compacting;
            ag_atlas_set_move_budget(self->atlas, self->is_compacting ? MOVE_BUDGET : 0);
        }
    }
    return true;
}

static void save_screenshot(const char *path)
{
    SDL_Surface *image =
        SDL_CreateRGBSurfaceWithFormat(0, 2 * VIEW, VIEW, 24, SDL_PIXELFORMAT_RGB24);
    EXPECT(image != NULL);
    for (int y = 0; y < VIEW; y++)
        glReadPixels(0, VIEW - 1 - y, 2 * VIEW, 1, GL_RGB, GL_UNSIGNED_BYTE,
                     (char *)image->pixels + y * image->pitch);
    EXPECT(SDL_SaveBMP(image, path) == 0);
    SDL_FreeSurface(image);
}

/* GL runs one context's commands in order, so a later copy cannot overtake these draws: the
 * snapshot may be released as soon as they are issued. */
static void run(app *self, uint64_t frames, const char *screenshot)
{
    for (uint64_t frame = 1; frame <= frames && handle_events(self); frame++) {
        battle_advance(self->fight);
        (void)ag_atlas_flush(self->atlas, NULL, NULL); /* what it misses is simply not drawn */
        const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(self->atlas));
        draw(self, frame, snapshot);
        ag_snapshot_release(snapshot);
        ag_atlas_tick(self->atlas);

        if (frame == frames && screenshot)
            save_screenshot(screenshot);
        if (frame % 15 == 0)
            describe(self);
        SDL_GL_SwapWindow(self->window);
    }
}

static bool open_window(app *self)
{
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    self->window = SDL_CreateWindow("atlasgate", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                    2 * VIEW, VIEW, SDL_WINDOW_OPENGL);
    return self->window && SDL_GL_CreateContext(self->window);
}

int main(int argc, char **argv)
{
    static app self = {.is_compacting = true};
    uint64_t frames = argc > 1 ? strtoull(argv[1], NULL, 10) : UINT64_MAX;
    if (frames == 0 || argc > 3) {
        fputs("usage: sdl_window [FRAMES [SCREENSHOT.bmp]]\n", stderr);
        return 2;
    }
    if (!open_window(&self))
        return without_driver(SDL_GetError());
    SDL_GL_SetSwapInterval(1);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    gl_renderer_create(&self.renderer);
    create_atlas(&self);

    self.fight = battle_start(self.atlas);
    run(&self, frames, argc > 2 ? argv[2] : NULL);
    battle_stop(self.fight);
    battle_free(self.fight);
    puts(SDL_GetWindowTitle(self.window));

    glFinish();
    (void)ag_gl_poll(self.gl);
    TRY(ag_atlas_destroy(self.atlas));
    TRY(ag_gl_destroy(self.gl));
    EXPECT(glGetError() == GL_NO_ERROR);
    SDL_Quit();
    return 0;
}
