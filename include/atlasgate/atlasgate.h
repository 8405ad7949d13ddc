/* Everything in the core library. The companion libraries have headers of their own:
 * vulkan.h, gl.h, sdl_gpu.h, d3d11.h and jemalloc.h. */
#ifndef ATLASGATE_ATLASGATE_H
#define ATLASGATE_ATLASGATE_H

#include "atlas.h"
#include "backend.h"
#include "base.h"
#include "cpu.h"
#include "gate.h"
#include "snapshot.h"
#include "threads.h"

#endif
