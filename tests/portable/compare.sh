#!/usr/bin/env bash
# Usage: compare.sh REFERENCE_BUILD BUILD [WRAPPER...]
#
# Checks that two builds lay the same traces out alike and, if both have the program, that it writes
# the same bytes in each.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

reference=$1 build=$2 wrapper=("${@:3}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Prints the path of a program of the build, whatever its ending.
built() {
    find "$build/$1"{,.exe,.js} -maxdepth 0 -type f 2>/dev/null || true
}

same_layouts() {
    local trace
    for trace in glyphs-zh pressure-wesnoth; do
        xzcat "$root/bench/traces/$trace.trace.xz" >input
        "$reference/tests/portable/print_layout" <input >expected
        "${wrapper[@]}" "$(built tests/portable/print_layout)" <input | tr -d '\r' >found
        [[ -s expected ]]
        diff expected found | awk '/^[<>]/ && !seen[$1]++'
    done
}

same_bytes_from_the_program() {
    local folder='né 火 🔥' side
    for side in reference other; do
        mkdir -p "$side/$folder"
        { xzcat "$root/bench/traces/glyphs-zh.trace.xz" | sed -n '1,5000s/$/\r/p' &&
            printf 'add \032é 3 3\n'; } >"$side/$folder/trace ü"
    done
    local arguments=(replay "$folder/trace ü" --log "$folder/журнал 1" --frames-in-flight 2 --json)
    (cd reference && "$reference/src/cli/atlasgate" "${arguments[@]}" >"$folder/summary")
    (cd other && "${wrapper[@]}" "$(built src/cli/atlasgate)" "${arguments[@]}" >"$folder/summary")
    sed -i -E 's/"\w*(seconds|_us|_ms|_ns|bytes)\w*": [^,}]*//g' {reference,other}/"$folder/summary"
    diff --recursive reference other | sed -n 1,10p
    (cd other && "${wrapper[@]}" "$(built src/cli/atlasgate)" replay - --log piped \
        --frames-in-flight 2 <"$folder/trace ü")
    cmp other/piped "reference/$folder/журнал 1"
}

check "the same traces give the same layouts" same_layouts
if [[ $(built src/cli/atlasgate) ]]; then
    check "the program writes the same bytes, at paths that are not ASCII" same_bytes_from_the_program
fi
conclude
