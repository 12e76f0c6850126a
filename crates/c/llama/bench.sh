#!/usr/bin/env bash
# Times a pick inside llama.cpp's decode loop, on SmolLM2-135M-Instruct in Q8_0, and a warm pick from C and from Rust.
#
# Once built, it takes about two minutes. It needs CMake, a C++ compiler, nlohmann/json and these variables:
#   LLAMA_CPP_LIB     the path of PREFIX/lib/libllama.so, where llama.cpp 9222 is installed
#   INFERKIT_PYTHON   a Python with the packages that to_gguf.py names, for the first run; by default, python3
#
# It builds in target/llama, and with --build does only that. Messages go to stderr. Stdout is this header, and then a
# line for each figure, all with tabs between the fields:
#
#   settings      `defaults`, `repetition and DRY` or `top-p`: see the last lines of this file
#   sequences     `1` or `24`, decoded in one batch; or `warm`, for recorded rows and no model
#   runner        with a number: `inferkit` or `llama.cpp` for the pick, and `model` for llama_decode, on one thread.
#                 With `warm`: `C` or `Rust`, for the same pick through either interface.
#   microseconds  for one token of one sequence. In the loop it is the median over the steps.
#
# A whole token takes model + pick, so tokens a second grow by (model + llama.cpp) / (model + inferkit) - 1.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
prefix=$(cd "$(dirname "${LLAMA_CPP_LIB:?set it to the path of libllama}")/.." && pwd)
build=$root/target/llama
cd "$root"

# With --target, as in CMake's own call, cargo builds the Rust crates once for both.
triple=$(rustc --print host-tuple)
{
    cmake -S crates/c/llama -B "$build" -DBENCHMARK=ON -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build "$build" --target in_loop model
    cargo build --profile c --locked --package inferkit-c --example warm \
        --target "$triple" --target-dir "$build/inferkit/cargo"
} >&2
[[ ${1-} != --build ]] || exit 0

# measure NAME JSON
measure() {
    "$build/in_loop" "$build/smollm2.gguf" 1 300 "$2" | sed "s/^/$1\t1\t/"
    "$build/in_loop" "$build/smollm2.gguf" 24 40 "$2" | sed "s/^/$1\t24\t/"
    "$build/inferkit/cargo/$triple/c/examples/warm" benches/data/sampled/smollm2.f32 "$2" | sed "s/^/$1\twarm\t/"
}

printf 'settings\tsequences\trunner\tmicroseconds\n'
measure 'defaults' '{"seed": 1}'
measure 'repetition and DRY' '{"seed": 1, "repeat_penalty": 1.1, "dry_multiplier": 0.8}'
measure 'top-p' '{"seed": 1, "top_p": 0.95, "top_k": 0, "min_p": 0, "temperature": 1}'
