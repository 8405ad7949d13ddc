// Threads that load the files which a frame has missed, and add them with their paths as keys.
#ifndef LOADERS_H
#define LOADERS_H

#include <atlasgate/atlasgate.h>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

class Loaders
{
  public:
    using Problems = std::map<std::string, std::string>; // what is wrong, by path

    Loaders(ag_atlas *atlas, unsigned count);
    ~Loaders();

    // Replaces the last request, so that what has scrolled away is never loaded.
    void request(const std::vector<std::string> &paths);
    // Adds the files that have been found bad. No such file is tried again.
    void collect(Problems &known);

  private:
    void work();
    void load(const std::string &path);

    ag_atlas *atlas;
    std::vector<std::thread> threads;
    std::mutex mutex; // guards the rest
    std::condition_variable changed;
    std::vector<std::string> wanted; // the next is last
    std::set<std::string> loading;
    Problems problems;
    bool isStopping = false;
};

#endif
