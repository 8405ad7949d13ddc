#include "loaders.h"

#include "thumbnails.h"

#include <stdexcept>

Loaders::Loaders(ag_atlas *atlas, unsigned count) : atlas(atlas)
{
    while (threads.size() < count)
        threads.emplace_back([this] { work(); });
}

Loaders::~Loaders()
{
    std::unique_lock<std::mutex> lock(mutex);
    isStopping = true;
    lock.unlock();
    changed.notify_all();
    for (std::thread &thread : threads)
        thread.join();
}

void Loaders::request(const std::vector<std::string> &paths)
{
    std::lock_guard<std::mutex> lock(mutex);
    wanted.assign(paths.rbegin(), paths.rend());
    if (!wanted.empty())
        changed.notify_all();
}

void Loaders::collect(Problems &known)
{
    std::lock_guard<std::mutex> lock(mutex);
    if (known.size() != problems.size())
        known = problems;
}

void Loaders::load(const std::string &path)
{
    ag_sprite sprite;
    if (ag_atlas_find(atlas, path.data(), path.size(), &sprite) == AG_OK)
        return; // it came in after the frame had missed it
    Thumbnail image = loadThumbnail(path);
    ag_sprite_desc desc{};
    desc.struct_size = sizeof desc;
    desc.flags = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM;
    desc.width = image.width;
    desc.height = image.height;
    desc.pixels = image.rgba.data();
    desc.key = path.data();
    desc.key_size = path.size();
    ag_status status = ag_atlas_add(atlas, &desc, nullptr, nullptr);
    // If the atlas pushes back, a later frame misses the file and asks again.
    if (status != AG_OK && status != AG_QUEUE_FULL && status != AG_BACKLOG)
        throw std::runtime_error(ag_status_text(status));
}

void Loaders::work()
{
    std::unique_lock<std::mutex> lock(mutex);
    for (;;) {
        changed.wait(lock, [this] { return isStopping || !wanted.empty(); });
        if (isStopping)
            return;
        std::string path = std::move(wanted.back());
        wanted.pop_back();
        if (problems.count(path) || !loading.insert(path).second)
            continue;
        lock.unlock();
        try {
            load(path);
            lock.lock();
        } catch (const std::exception &problem) {
            reportSkipped(path, problem.what());
            lock.lock();
            problems[path] = problem.what();
        }
        loading.erase(path);
    }
}
