#include "app.h"

#include "../example.h"
#include "loaders.h"

#include <GL/gl.h>
#include <SDL.h>
#include <backends/imgui_impl_opengl3.h>
#include <stdexcept>
#if __has_include(<backends/imgui_impl_sdl.h>)
#include <backends/imgui_impl_sdl.h>
#else
#include <backends/imgui_impl_sdl2.h>
#endif

constexpr unsigned loaderCount = 4;

void *App::findFunction(void *, const char *name)
{
    return SDL_GL_GetProcAddress(name);
}

void App::openWindow()
{
    SDL_GLContext context = nullptr;
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
        window = SDL_CreateWindow("atlasgate", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                  1256, 720, SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
        context = window ? SDL_GL_CreateContext(window) : nullptr;
    }
    if (!context)
        throw std::runtime_error(std::string("no OpenGL 3.3 window: ") + SDL_GetError());
    SDL_GL_SetSwapInterval(1);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::StyleColorsLight();
    EXPECT(ImGui_ImplSDL2_InitForOpenGL(window, context));
    EXPECT(ImGui_ImplOpenGL3_Init("#version 330 core"));
}

void App::createAtlas(FindFunction find)
{
    ag_logger logger{};
    logger.write = [](void *, ag_log_level, const char *text) { fprintf(stderr, "%s\n", text); };
    ag_gl_desc glDesc{};
    glDesc.struct_size = sizeof glDesc;
    glDesc.logger = &logger;
    glDesc.get_proc_address = find;
    TRY(ag_gl_create(&glDesc, &state.gl));

    ag_atlas_desc desc{};
    desc.struct_size = sizeof desc;
    desc.backend = ag_gl_backend(state.gl);
    desc.logger = &logger;
    desc.page_width = Browser::pageSide;
    desc.max_pages = state.maxPages;
    desc.move_budget = Browser::moveBudget;
    desc.max_age = 240; // frames, so that pages go back once the scrolling stops
    TRY(ag_atlas_create(&desc, &state.atlas));
}

App::App(std::vector<std::string> paths, uint32_t maxPages, FindFunction find)
{
    state.paths = std::move(paths);
    state.maxPages = maxPages;
    state.stats.struct_size = sizeof state.stats;
    openWindow();
    createAtlas(find);
    loaders = std::make_unique<Loaders>(state.atlas, loaderCount);
}

App::~App()
{
    loaders.reset();
    glFinish();
    (void)ag_gl_poll(state.gl);
    TRY(ag_atlas_destroy(state.atlas));
    TRY(ag_gl_destroy(state.gl));
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplSDL2_Shutdown();
    ImGui::DestroyContext();
    EXPECT(glGetError() == GL_NO_ERROR);
    SDL_GL_DeleteContext(SDL_GL_GetCurrentContext());
    SDL_DestroyWindow(window);
    SDL_Quit();
}

bool App::handleEvents()
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        ImGui_ImplSDL2_ProcessEvent(&event);
        if (event.type == SDL_QUIT ||
            (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE))
            return false;
    }
    return true;
}

bool App::draw(const std::string &path)
{
    ag_location at;
    ag_status status = current->find(path.data(), path.size(), &at);
    if (status == AG_NOT_FOUND)
        missed.push_back(path);
    if (status != AG_OK) {
        placeholders++;
        return false;
    }
    ImVec2 size(float(at.rect.width), float(at.rect.height));
    Browser::centreInCell(size);
    current->image(at, size);
    shownPaths.push_back(path);
    return true;
}

void App::redraw(const AtlasFrame &frame, Browser::Images &images)
{
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplSDL2_NewFrame();
    ImGui::NewFrame();
    view.draw(state, images, frame);
    ImGui::Render();
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void App::render(const AtlasFrame &frame)
{
    loaders->collect(state.problems);
    TRY(ag_atlas_get_stats(state.atlas, &state.stats));
    current = &frame;
    shownPaths.clear();
    missed.clear();
    placeholders = 0;
    redraw(frame, *this);
    loaders->request(missed);
}

void App::present()
{
    SDL_GL_SwapWindow(window);
}
