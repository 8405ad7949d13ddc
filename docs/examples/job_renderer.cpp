// A C++11 renderer that allows no foreign threads: its job system loads sprites, does the atlas's
// work and draws, with three frames in flight.
#include "example.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace
{

class JobSystem
{
  public:
    explicit JobSystem(size_t count) : threads(count)
    {
        for (std::thread &thread : threads)
            thread = std::thread([this] { work(); });
    }

    ~JobSystem()
    {
        for (size_t i = 0; i < threads.size(); i++)
            submit(nullptr);
        for (std::thread &thread : threads)
            thread.join();
    }

    void submit(std::function<void()> job)
    {
        std::lock_guard<std::mutex> lock(mutex);
        queue.push_back(std::move(job));
        unfinished++;
        changed.notify_all();
    }

    void waitForAll()
    {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [this] { return unfinished == 0; });
    }

  private:
    // An empty job ends the thread that takes it.
    void work()
    {
        while (std::function<void()> job = take()) {
            job();
            job = nullptr; // what it captured goes before it counts as finished
            std::lock_guard<std::mutex> lock(mutex);
            unfinished--;
            changed.notify_all();
        }
    }

    std::function<void()> take()
    {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [this] { return !queue.empty(); });
        std::function<void()> job = std::move(queue.front());
        queue.pop_front();
        return job;
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> queue;
    size_t unfinished = 0;
    std::vector<std::thread> threads;
};

// One hold, shared by a frame's jobs and its fence. The last of them releases it.
using Frame = std::shared_ptr<const ag_snapshot>;

class Renderer
{
  public:
    Renderer()
    {
        TRY(ag_cpu_create(nullptr, &cpu));
        ag_atlas_desc desc = {};
        desc.struct_size = sizeof desc;
        desc.backend = ag_cpu_backend(cpu);
        desc.format = AG_FORMAT_R8;
        desc.page_width = 128;
        desc.flags = AG_ATLAS_NO_THREADS | AG_ATLAS_POISON;
        desc.user = this;
        desc.wake = [](void *self) { static_cast<Renderer *>(self)->scheduleStep(); };
        TRY(ag_atlas_create(&desc, &atlas));
    }

    ~Renderer()
    {
        inFlight.clear();
        jobs.waitForAll(); // no job may start a call on an atlas that is being destroyed
        TRY(ag_atlas_destroy(atlas));
        TRY(ag_cpu_destroy(cpu));
    }

    // The handle is there when the job has run; the sprite shows in some later frame.
    void load(ag_sprite *sprite, uint32_t side, uint8_t shade)
    {
        jobs.submit([=] {
            std::vector<uint8_t> pixels(size_t{side} * side, shade);
            ag_sprite_desc desc = {};
            desc.struct_size = sizeof desc;
            desc.width = desc.height = side;
            desc.pixels = pixels.data();
            desc.user_data = shade;
            TRY(ag_atlas_add(atlas, &desc, sprite, nullptr));
        });
    }

    void unload(ag_sprite sprite)
    {
        TRY(ag_atlas_remove(atlas, sprite, nullptr));
    }

    void render(const std::vector<ag_sprite> &scene)
    {
        if (inFlight.size() == framesInFlight)
            inFlight.pop_front(); // where a GPU renderer waits for the oldest frame's fence

        Frame frame(ag_snapshot_acquire(ag_atlas_mapping(atlas)), ag_snapshot_release);
        for (size_t first = 0; first < scene.size(); first += spritesPerJob) {
            size_t count = std::min(scene.size() - first, size_t{spritesPerJob});
            jobs.submit([=, &scene] { draw(frame.get(), &scene[first], count); });
        }
        inFlight.push_back(frame);

        ag_atlas_tick(atlas);
        jobs.submit([this] { TRY(ag_atlas_reclaim(atlas)); }); // it may block: not in a fiber
        jobs.waitForAll();
    }

    ag_atlas_stats stats() const
    {
        ag_atlas_stats stats = {};
        stats.struct_size = sizeof stats;
        TRY(ag_atlas_get_stats(atlas, &stats));
        return stats;
    }

    size_t spritesDrawn() const
    {
        return drawn;
    }

  private:
    enum { framesInFlight = 3, spritesPerJob = 32 };

    // Many wakes share one job. The flag clears first, so a wake during the step gets another.
    void scheduleStep()
    {
        if (!stepScheduled.exchange(true))
            jobs.submit([this] {
                stepScheduled.exchange(false);
                TRY(ag_atlas_step(atlas));
            });
    }

    void draw(const ag_snapshot *frame, const ag_sprite *sprites, size_t count)
    {
        std::vector<ag_location> locations(count);
        drawn += ag_snapshot_lookup_batch(frame, sprites, count, locations.data());
        for (const ag_location &at : locations) {
            if (!(at.flags & AG_LOCATION_VISIBLE))
                continue;
            size_t stride;
            const void *page = ag_cpu_page_pixels(cpu, at.page_index, 0, &stride);
            EXPECT(is_filled(page, stride, at.rect, static_cast<uint8_t>(at.user_data)));
        }
    }

    ag_cpu *cpu = nullptr;
    ag_atlas *atlas = nullptr;
    std::deque<Frame> inFlight;
    std::atomic<bool> stepScheduled{false};
    std::atomic<size_t> drawn{0};
    JobSystem jobs{4};
};

} // namespace

int main()
{
    Renderer renderer;
    std::vector<ag_sprite> loaded(400);
    for (size_t i = 0; i < loaded.size(); i++)
        renderer.load(&loaded[i], 8 + i * 7 % 17, static_cast<uint8_t>(1 + i % 250));
    renderer.render({});
    uint32_t pagesBefore = renderer.stats().pages;

    // Three sprites of four expire, all over the pages.
    std::vector<ag_sprite> scene;
    for (size_t i = 0; i < loaded.size(); i++) {
        if (i % 4 == 0)
            scene.push_back(loaded[i]);
        else
            renderer.unload(loaded[i]);
    }
    const size_t frames = 100;
    for (size_t i = 0; i < frames; i++)
        renderer.render(scene);

    ag_atlas_stats after = renderer.stats();
    printf("%u pages became %u while %zu sprites were drawn.\n", pagesBefore, after.pages,
           renderer.spritesDrawn());
    EXPECT(renderer.spritesDrawn() == frames * scene.size());
    EXPECT(after.sprites_moved > 0 && after.pages < pagesBefore);
    return 0;
}
