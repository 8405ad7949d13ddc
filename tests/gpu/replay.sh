#!/usr/bin/env bash
# Usage: replay.sh ATLASGATE vulkan|gl
#
# Replays a trace on a GPU back end: the pixels must be right, and the layout that of the CPU's.
# With its driver hidden, the program must say what to install.
set -euo pipefail
program=$1 backend=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Churn that leaves every fourth sprite, then thins those; and one larger than the staging ring.
awk 'BEGIN {
    print "page 128 128"
    for (id = 0; id < 600; id++) {
        print "add", id, 4 + id * 7 % 37, 4 + id * 11 % 29
        if (id >= 60 && id % 4) print "remove", id - 60
        if (id % 20 == 19) print "frame"
    }
    for (id = 0; id < 540; id += 4) {
        if (id % 12) print "remove", id
        if (id % 40 == 0) print "frame"
    }
}' >"$work/waves.trace"
printf 'page 2100 2100\nadd large 2100 2100\n' >"$work/large.trace"

if VK_DRIVER_FILES=$work/none VK_ICD_FILENAMES=$work/none __EGL_VENDOR_LIBRARY_FILENAMES=$work/none \
    "$program" replay "$work/waves.trace" --backend "$backend" 2>"$work/error"; then
    echo "replay --backend $backend ran without a driver" >&2
    exit 1
fi
grep 'on Debian' "$work/error"

if ! "$program" replay "$work/large.trace" --backend "$backend" 2>"$work/error"; then
    cat "$work/error" >&2
    [[ ${ATLASGATE_REQUIRE_GPU-} != 1 ]] && grep -q 'on Debian' "$work/error" && exit 77
    exit 1
fi

for each in cpu "$backend"; do
    "$program" replay "$work/waves.trace" --backend "$each" --log "$work/$each.log" --json |
        grep '"wrong_pixels": 0,'
done
grep -c '^move ' "$work/$backend.log"
cmp "$work/cpu.log" "$work/$backend.log"

for each in cpu "$backend"; do
    "$program" replay "$work/waves.trace" --backend "$each" --log "$work/$each.log" --json \
        --frames-in-flight 3 | grep '"wrong_pixels": 0,'
done
# The oldest OpenGL, and then none, which leaves the oldest OpenGL ES.
for version in 3.3 2.1; do
    [[ $backend == gl ]] || break
    MESA_GL_VERSION_OVERRIDE=$version MESA_GLES_VERSION_OVERRIDE=3.0 \
        MESA_EXTENSION_OVERRIDE='-GL_ARB_copy_image -GL_OES_copy_image -GL_EXT_copy_image' \
        "$program" replay "$work/waves.trace" --backend gl --log "$work/old.log" --json |
        grep '"wrong_pixels": 0,'
    grep -c '^move ' "$work/old.log"
done
# OpenGL's fences cannot be held back, so its moves finish sooner.
[[ $backend == gl ]] || cmp "$work/cpu.log" "$work/$backend.log"
