#!/usr/bin/env bash
# Usage: replay.sh ATLASGATE.exe
#
# Replays traces on Direct3D 11 under wine: sprites must move, and every pixel be right.
set -euo pipefail
program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# replay TRACE OPTION...
replay() {
    wine "$program" replay "$work/$1" --backend d3d11 --json "${@:2}" | grep '"wrong_pixels": 0,'
}

# Fills several pages, and once their sprites have lasted a while removes three in four.
awk 'BEGIN {
    print "page 128 128"
    for (id = 0; id < 200; id++) print "add", id, 4 + id * 7 % 37, 4 + id * 11 % 29
    for (id = -100; id < 200; id++) {
        if (id >= 0 && id % 4) print "remove", id
        if (id % 5 == 0) print "frame"
    }
}' >"$work/thinning"
printf 'page 2100 2100\nadd large 2100 2100\n' >"$work/larger-than-staging"

replay larger-than-staging
for frames in 1 3; do
    replay thinning --frames-in-flight "$frames" --log "$work/log"
    grep -c '^move ' "$work/log"
done
