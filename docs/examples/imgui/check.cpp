// Scrolls the browser through a folder. Each frame is drawn from the atlas, then from a texture for
// each image, and the two screenshots must be the same.
//
//     check_image_browser FOLDER [BAD_FILES]
//
// It runs again with a driver that drops the atlas's copies, and then they must differ.
#include "../gpu/renderers/scene.h"
#include "app.h"
#include "thumbnails.h"

#include <GL/gl.h>
#include <algorithm>

constexpr uint32_t maxPages = 3;
constexpr size_t framesWithMovesWanted = 10, mostFrames = 20000;

class SeparateTextures : public Browser::Images
{
  public:
    explicit SeparateTextures(const App &app) : app(app)
    {
    }

    bool draw(const std::string &path) override
    {
        if (std::find(app.shown().begin(), app.shown().end(), path) == app.shown().end())
            return false;
        Texture &texture = textures[path];
        if (!texture.name)
            texture = upload(loadThumbnail(path));
        Browser::centreInCell(texture.size);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        ImGui::Image((ImTextureID)uintptr_t{texture.name}, texture.size);
        return true;
    }

    size_t count() const
    {
        return textures.size();
    }

  private:
    struct Texture {
        GLuint name;
        ImVec2 size;
    };

    static Texture upload(const Thumbnail &image)
    {
        GLuint name;
        glGenTextures(1, &name);
        glBindTexture(GL_TEXTURE_2D, name);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, GLsizei(image.width), GLsizei(image.height), 0,
                     GL_RGBA, GL_UNSIGNED_BYTE, image.rgba.data());
        return {name, {float(image.width), float(image.height)}};
    }

    const App &app;
    std::map<std::string, Texture> textures;
};

static std::vector<uint32_t> screenshot()
{
    auto width = GLsizei(ImGui::GetIO().DisplaySize.x);
    auto height = GLsizei(ImGui::GetIO().DisplaySize.y);
    std::vector<uint32_t> pixels(size_t(width) * size_t(height));
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    return pixels;
}

// How many thumbnails on the screen lay elsewhere in the atlas a frame ago.
static size_t countMoves(const App &app, const ag_snapshot *before, const ag_snapshot *now)
{
    size_t moves = 0;
    for (const std::string &path : app.shown()) {
        ag_sprite sprite;
        ag_location from, to;
        moves += ag_atlas_find(app.model().atlas, path.data(), path.size(), &sprite) == AG_OK &&
                 ag_snapshot_lookup(before, sprite, &from) == AG_OK &&
                 ag_snapshot_lookup(now, sprite, &to) == AG_OK &&
                 (from.page_id != to.page_id || from.u0 != to.u0 || from.v0 != to.v0);
    }
    return moves;
}

struct Result {
    size_t frames, framesWithMoves, moves, images, badFiles;
    ag_atlas_stats stats;
    bool differs;
};

// It goes on until it has seen every file and enough moves, however long the loaders take.
static Result browse(App &app)
{
    const Browser::Model &model = app.model();
    SeparateTextures separate(app);
    Result result{};
    const ag_snapshot *before = ag_snapshot_acquire(ag_atlas_mapping(model.atlas));
    for (int i = 0; i < 2; i++) // ImGui takes two frames to settle its scroll bars
        app.render(AtlasFrame(model.atlas, model.gl));
    for (size_t steps = 0;
         !result.differs && (result.framesWithMoves < framesWithMovesWanted ||
                             result.images + result.badFiles < model.paths.size());) {
        EXPECT(++result.frames < mostFrames);
        AtlasFrame frame(model.atlas, model.gl);
        app.render(frame);
        std::vector<uint32_t> fromAtlas = screenshot();
        if (app.isComplete()) {
            app.browser().scrollBy(300);
            if (++steps % 8 == 0)
                TRY(ag_atlas_trim(model.atlas, nullptr));
        }
        app.redraw(frame, separate);
        result.differs = screenshot() != fromAtlas;
        app.present();

        size_t moves = countMoves(app, before, frame.snapshot());
        result.moves += moves;
        result.framesWithMoves += moves > 0;
        result.images = separate.count();
        result.badFiles = model.problems.size();
        ag_snapshot_release(before);
        before = ag_snapshot_acquire(ag_atlas_mapping(model.atlas));
        EXPECT(model.stats.pages <= maxPages);
    }
    ag_snapshot_release(before);
    result.stats = model.stats;
    printf("%s after %zu frames: %zu images, %zu bad files, %llu evictions, and %zu moves of "
           "images on the screen in %zu frames\n",
           result.differs ? "different" : "the same", result.frames, result.images, result.badFiles,
           static_cast<unsigned long long>(result.stats.sprites_evicted), result.moves,
           result.framesWithMoves);
    fflush(stdout);
    return result;
}

template <typename... Arguments> static void ignore(Arguments...)
{
}

static void *findWithoutCopies(void *user, const char *name)
{
    using I = GLint;
    using U = GLuint;
    if (strcmp(name, "glCopyImageSubData") == 0)
        return reinterpret_cast<void *>(ignore<U, U, I, I, I, I, U, U, I, I, I, I, I, I, I>);
    if (strcmp(name, "glCopyTexSubImage2D") == 0)
        return reinterpret_cast<void *>(ignore<U, I, I, I, I, I, I, I>);
    return App::findFunction(user, name);
}

static Result run(const char *folder, App::FindFunction find)
{
    std::unique_ptr<App> app;
    try {
        app = std::make_unique<App>(listImages(folder), maxPages, find);
    } catch (const std::exception &problem) {
        exit(without_driver(problem.what()));
    }
    return browse(*app);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("usage: check_image_browser FOLDER [BAD_FILES]\n", stderr);
        return 2;
    }
    Result sound = run(argv[1], App::findFunction);
    EXPECT(!sound.differs && sound.framesWithMoves >= framesWithMovesWanted);
    EXPECT(sound.stats.sprites_evicted > 0);
    EXPECT(sound.badFiles == (argc > 2 ? strtoul(argv[2], nullptr, 10) : 0));
    EXPECT(run(argv[1], findWithoutCopies).differs);
    return 0;
}
