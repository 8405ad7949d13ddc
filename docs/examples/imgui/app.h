// The browser's window, atlas and frame.
#ifndef APP_H
#define APP_H

#include "browser.h"

#include <memory>

class Loaders;
struct SDL_Window;

class App : private Browser::Images
{
  public:
    using FindFunction = void *(*)(void *user, const char *name);
    static void *findFunction(void *user, const char *name);

    // Throws a std::exception if there is no window to be had.
    App(std::vector<std::string> paths, uint32_t maxPages, FindFunction find = findFunction);
    ~App() override;

    bool handleEvents(); // false once the window is closed
    void render(const AtlasFrame &frame);
    void present();
    // Draws the last render() again, with the thumbnails from elsewhere.
    void redraw(const AtlasFrame &frame, Browser::Images &images);

    // What the last render() drew, and what it had to leave out.
    const std::vector<std::string> &shown() const
    {
        return shownPaths;
    }
    bool isComplete() const
    {
        return placeholders == 0;
    }
    const Browser::Model &model() const
    {
        return state;
    }
    Browser &browser()
    {
        return view;
    }

  private:
    void openWindow();
    void createAtlas(FindFunction find);
    bool draw(const std::string &path) override;

    SDL_Window *window = nullptr;
    Browser::Model state{};
    Browser view;
    std::unique_ptr<Loaders> loaders;
    const AtlasFrame *current = nullptr;
    std::vector<std::string> shownPaths, missed;
    size_t placeholders = 0;
};

#endif
