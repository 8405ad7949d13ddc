#!/usr/bin/env bash
# Usage: replay.sh ATLASGATE.exe
#
# Replays traces on Direct3D 11 under wine: sprites must move, and every pixel be right.
set -euo pipefail
program=$1
traces=$(realpath "$(dirname "$0")/../../../bench/traces")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# replay TRACE OPTION...
replay() {
    wine "$program" replay "$work/$1" --backend d3d11 --json "${@:2}" | grep '"wrong_pixels": 0,'
}

xzcat "$traces/battle-wesnoth.trace.xz" | sed -n 1,3000p >"$work/battle"
printf 'page 2100 2100\nadd large 2100 2100\n' >"$work/larger-than-staging"

replay larger-than-staging
for frames in 1 3; do
    replay battle --frames-in-flight "$frames" --log "$work/log"
    grep -c '^move ' "$work/log"
done
