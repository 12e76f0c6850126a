#!/usr/bin/env bash
# Checks the example against llama.cpp's own program, on SmolLM2, and then on a scripted model. ctest runs it.
#
#   test.sh GENERATE LLAMA_COMPLETION SMOLLM2.gguf SCRIPTED.gguf
set -euo pipefail
generate=$1 completion=$2 model=$3 scripted=$4
# On a busy machine, llama.cpp's threads spend their time waiting for each other.
export OMP_THREAD_LIMIT=1
# The model repeats itself after this, so each rule has something to change.
prompt='The cat sat on the mat. The dog sat on the mat. The cat sat on'

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# ours FIELDS
ours() {
    "$generate" "$model" completion "$prompt" "{\"max_tokens\": 48, \"temperature\": 0, $1}"
}

# agree FIELDS FLAG...: both give one text, which is left in `text`.
agree() {
    local theirs
    text=$(ours "$1")
    theirs=$("$completion" --model "$model" --prompt "$prompt" --predict 48 --temp 0 --ctx-size 256 --threads 1 \
        --no-conversation --no-display-prompt "${@:2}" </dev/null 2>llama.log) || fail "$(cat llama.log)"
    [[ $text == "${theirs% \[end of text\]}" ]] || fail "With $1, inferkit wrote:" "$text" "and llama.cpp:" "$theirs"
}

# changes FIELDS FLAG...: they agree, and not on the plain text.
changes() {
    agree "$@"
    [[ $text != "$plain" ]] || fail "$1 changed nothing, so it was not tested"
}

agree '"seed": 1'
plain=$text
changes '"repeat_penalty": 1.3, "frequency_penalty": 0.2, "presence_penalty": 0.1' \
    --repeat-penalty 1.3 --frequency-penalty 0.2 --presence-penalty 0.1
changes '"dry_multiplier": 0.8' --dry-multiplier 0.8

text=$(ours '"stop": "at. T"')
[[ $plain == *'at. T'* && $text == "${plain%%at. T*}" ]] || fail "A stop across tokens left:" "$text"
if text=$(ours '"top_p": "most"' 2>&1) || [[ $text != *top_p* ]]; then fail "A bad setting gave:" "$text"; fi

# scripted MODE REQUEST STDOUT STDERR
scripted() {
    text=$("$generate" "$scripted" "$1" Hello "$2" 2>scripted.log) || fail "$(cat scripted.log)"
    [[ $text == "$3" && $(cat scripted.log) == "$4" ]] || fail "A $1 with $2 gave:" "$text" "and:" "$(cat scripted.log)"
}

scripted completion '{"n_predict": 5}' '<think>Hmm</think>Hi' ''
scripted chat '{"tools": [{"type": "function", "function": {"name": "look"}}]}' 'Hi' 'Hmmlook{}'
