// inferkit for C99 and C++17: from a model's files, a request and rows of logits to a streamed reply.
// docs/c.md has an example. Licensed under MIT OR Apache-2.0.
//
// Where to start
//   inferkit_model_open, inferkit_generation_new and inferkit_generation_step are the whole loop. They come last in
//   this file. inferkit_sampler and inferkit_reply are its two halves, for a program that wants only one.
//
// Errors
//   A call that can fail returns a status, and inferkit_last_error() then gives the cause. A failure changes no object
//   and no output. Nothing unwinds into the caller. Running out of memory aborts the process.
//
// Pointers
//   NULL is refused, except where a comment allows it. An array or a text of length 0 may always be NULL. Any other
//   pointer must be valid for the call, with as many entries as stated, and an output must not overlap an input.
//   A call that returns no status takes NULL for its object, and then returns 0, false or NULL.
//   Text is UTF-8 and needs no terminator. Text in an output is never NULL, and has no terminator.
//
// Ownership
//   Pass each object that a call creates to its own _free function, once. No call keeps a pointer to an input, so
//   objects can be freed in any order.
//
// Threads
//   An object may move between threads. Calls that take it as const may overlap each other; any other call needs it to
//   itself.
//
// Compatibility
//   What this file declares stays, and no struct changes. Later releases may add functions, constants and JSON fields.

// cbindgen writes this file from the doc comments in crates/c/src, so make changes there.

#ifndef INFERKIT_H
#define INFERKIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Statuses ----

typedef int32_t inferkit_status;

// The call succeeded.
#define INFERKIT_OK 0

// A mistake in the calling code: NULL, an array that is misaligned or larger than memory, an unknown constant or flag,
// a bad scale, a row of over UINT32_MAX entries, text that is not UTF-8, or a call out of turn.
#define INFERKIT_ERROR_ARGUMENT 1

// A bad request, setting, option or file, or a prompt that is too long. A request's message is fit to send to its
// client.
#define INFERKIT_ERROR_SETTING 2

// The row is empty, or every token is forbidden.
#define INFERKIT_ERROR_NO_TOKEN 3

// An allowed logit is NaN or, for a sampler, +inf.
#define INFERKIT_ERROR_LOGIT 4

// A bug in inferkit, which is also written to stderr. An object that the call could change may only be freed.
#define INFERKIT_ERROR_PANIC 5

// The cause of this thread's latest failure, or "" before the first. It ends with a NUL, and lasts until the thread's
// next failure or its exit. A call that succeeds leaves it as it is.
const char *inferkit_last_error(void);

// The field at fault, as the client spelt it, if that failure was of a generation's request or a model's defaults:
// OpenAI's "param". Otherwise "". It ends with a NUL, and lasts as the cause does.
const char *inferkit_last_error_field(void);

// The library's version, such as "0.1.0". It is static, and ends with a NUL.
const char *inferkit_version(void);

// ---- Text ----

// `len` bytes at `data`.
typedef struct {
    const char *data;
    size_t len;
} inferkit_str;

// The text before the first NUL, which is not copied.
inferkit_str inferkit_str_of(const char *text);

// ---- Logits ----

// The type of a row's entries.
#define INFERKIT_DTYPE_F32 0
#define INFERKIT_DTYPE_F16 1
#define INFERKIT_DTYPE_BF16 2
#define INFERKIT_DTYPE_I16 3
#define INFERKIT_DTYPE_I8 4
#define INFERKIT_DTYPE_U8 5
#define INFERKIT_DTYPE_U16 6

// One row of logits in host memory, which is read in place and never written. Start from inferkit_logits_of(). A
// struct that is zero but for `data` and `len` is also a row, of f32.
typedef struct {
    // The entries, in native byte order and at any alignment.
    const void *data;
    // The number of entries. Those past the vocabulary are padding, which a sampler and a generation leave out.
    size_t len;
    // An INFERKIT_DTYPE_ constant.
    uint32_t dtype;
    // NULL, or a grammar's mask of (len + 31) / 32 words. Token i is allowed if bit i % 32 of word i / 32 is set.
    const uint32_t *allow;
    // An integer x is the logit (x - zero_point) * scale. The scale is finite and not negative, and 0 stands for 1. A
    // row of floats ignores both.
    float scale;
    int32_t zero_point;
    // Whether a NaN is a forbidden token instead of an error.
    bool skip_nan;
} inferkit_logits;

// A row of `len` entries with no mask, which is not copied. `dtype` is an INFERKIT_DTYPE_ constant.
inferkit_logits inferkit_logits_of(const void *data, size_t len, uint32_t dtype);

// Finds the first of the highest allowed logits. The infinities are ordinary values here.
// Fails with ERROR_NO_TOKEN or ERROR_LOGIT.
inferkit_status inferkit_argmax(const inferkit_logits *logits, uint32_t *token);

// ---- A sampler's settings ----

// Greedy unless a request sets do_sample or a temperature; top-k 50.
#define INFERKIT_RUNTIME_TRANSFORMERS 0

// Temperature 1, with no filter.
#define INFERKIT_RUNTIME_VLLM 1

// Temperature 0.8, top-k 40, top-p 0.95, min-p 0.05, and penalties over the last 64 tokens.
#define INFERKIT_RUNTIME_LLAMA_CPP 2

// How to sample. It never changes, so threads can share one.
typedef struct inferkit_sampling inferkit_sampling;

// Creates a runtime's default settings, with its order and its rules. `runtime` is an INFERKIT_RUNTIME_ constant.
inferkit_status inferkit_sampling_preset(uint32_t runtime, inferkit_sampling **out);

// Reads an OpenAI, vLLM or llama-server request, or a model's generation_config.json. docs/samplers.md has the fields.
// Those that are not about sampling, such as "prompt", "stop" and "max_tokens", are left to the caller.
//
// What `json` does not set comes from `defaults`, which may be NULL; bans, biases and end tokens are joined. Every
// token that the result names must be below `vocabulary_len`, and its samplers never draw past that.
// Fails with ERROR_SETTING.
inferkit_status inferkit_sampling_new(inferkit_str json,
                                      const inferkit_sampling *defaults,
                                      size_t vocabulary_len,
                                      inferkit_sampling **out);

// Names, for a log, the fields that would change the text in their own runtime but do nothing here, such as
// "num_beams". Count `index` up from 0. A name is static, and ends with a NUL. The result is NULL past the last.
const char *inferkit_sampling_ignored(const inferkit_sampling *sampling, size_t index);

// Frees the settings. Samplers and replies that were made from them keep working.
void inferkit_sampling_free(inferkit_sampling *sampling);

// ---- A model's vocabulary ----

// The token's own bytes, as from llama_token_to_piece. They may be part of a character.
#define INFERKIT_PIECE_BYTES 0

// A control token, such as `</s>`, which a reply hides.
#define INFERKIT_PIECE_SPECIAL 1

// In GPT-2's alphabet, which has a printable character for each byte.
#define INFERKIT_PIECE_BYTE_LEVEL 2

// Text in which U+2581 is a space, or one byte written as `<0xF0>`.
#define INFERKIT_PIECE_SENTENCEPIECE 3

// A token that was added to the tokenizer and is not special, such as Qwen's `<think>`. It is shown, and as part of a
// tag it counts only as this token. llama.cpp calls it user-defined.
#define INFERKIT_PIECE_ADDED 4

// The bytes of each token. It never changes, so threads can share one.
typedef struct inferkit_vocabulary inferkit_vocabulary;

// Creates a vocabulary from `len` pieces, in the order of their ids. `kinds` has an INFERKIT_PIECE_ constant for each,
// or is NULL if all are INFERKIT_PIECE_BYTES. A piece of any other kind must be UTF-8.
inferkit_status inferkit_vocabulary_new(const inferkit_str *pieces,
                                        const uint8_t *kinds,
                                        size_t len,
                                        inferkit_vocabulary **out);

// Creates a vocabulary from the text of a Hugging Face tokenizer.json, of the byte-level or SentencePiece kind.
// Fails with ERROR_SETTING.
inferkit_status inferkit_vocabulary_from_json(inferkit_str tokenizer_json, inferkit_vocabulary **out);

// The highest id that has a token, plus 1.
size_t inferkit_vocabulary_len(const inferkit_vocabulary *vocabulary);

// Gives a token's bytes, special or not. They need not be UTF-8, and last until the vocabulary is freed.
// Fails with ERROR_ARGUMENT for an id that has no token.
inferkit_status inferkit_vocabulary_bytes(const inferkit_vocabulary *vocabulary, uint32_t token, inferkit_str *out);

// Frees the vocabulary. Models and replies that were made from it keep working.
void inferkit_vocabulary_free(inferkit_vocabulary *vocabulary);

// ---- Streaming text, from tokens that you pick ----

// The reply goes on.
#define INFERKIT_FINISH_NONE 0

// An end token came.
#define INFERKIT_FINISH_END 1

// The answer reached a stop.
#define INFERKIT_FINISH_STOP 2

// It has reached its limit, or its caller ended it.
#define INFERKIT_FINISH_LENGTH 3

// Outputs the text of special tokens, other than an end token.
#define INFERKIT_REPLY_SHOW_SPECIAL 1

// Drops the space that a SentencePiece tokenizer puts before a text. Set it for a chat reply, and not where the reply
// continues the prompt.
#define INFERKIT_REPLY_TRIM_FIRST 2

// Turns one sequence's tokens into text, and says when it is finished. It holds text back only while that could still
// become a tag, a stop or a whole character.
typedef struct inferkit_reply inferkit_reply;

// A run of text in one section. It has text, or closes its section, or both.
typedef struct {
    // The index of the pair of tags around it, or -1 in the answer.
    int32_t section;
    inferkit_str text;
    // Whether the section's closing tag came after this text.
    bool closes;
} inferkit_part;

// What one call added to a reply. Its pointers last until the reply is used again or freed.
typedef struct {
    // The answer's new text, in whole characters. It is often empty.
    inferkit_str text;
    // The new text of the answer and of the tagged sections, in order.
    const inferkit_part *parts;
    size_t parts_len;
    // An INFERKIT_FINISH_ constant.
    uint32_t finish;
    // With INFERKIT_FINISH_STOP, the index of the stop. Otherwise 0.
    size_t stop;
    // That stop's text, in the delta that finishes the reply. Otherwise empty.
    inferkit_str matched;
    // The tokens whose bytes have now all been output or dropped, as positions in the reply, from 0, and not including
    // `tokens_end`. Send their log-probabilities with this text.
    size_t tokens_begin;
    size_t tokens_end;
} inferkit_delta;

// Creates a reply. Its end tokens and "min_tokens" come from `sampling`, and it has neither if that is NULL. A
// `max_tokens` of SIZE_MAX is no limit, and with 0 the reply is finished from the start. `flags` is 0, or
// INFERKIT_REPLY_ constants joined by |. Fails with ERROR_SETTING if a stop is empty, or the stops reach 16 MiB.
inferkit_status inferkit_reply_new(const inferkit_vocabulary *vocabulary,
                                   const inferkit_sampling *sampling,
                                   const inferkit_str *stops,
                                   size_t stops_len,
                                   size_t max_tokens,
                                   uint32_t flags,
                                   inferkit_reply **out);

// Sets the tags that mark sections apart from the answer, such as `<think>` and `</think>`. `tags` has 2 * `pairs`
// texts: an opening tag, its closing tag, and so on. An empty closing tag never closes. Tags are not output, and stops
// apply only to the answer. If `prompt` ends with an opening tag, the reply starts in that section. Fails with
// ERROR_SETTING if an opening tag is empty, and with ERROR_ARGUMENT after a push or a finish.
inferkit_status inferkit_reply_tags(inferkit_reply *reply, const inferkit_str *tags, size_t pairs, inferkit_str prompt);

// Adds a token. An id that the vocabulary lacks has no text. Once the reply is finished, each push gives an empty
// delta with the same `finish`.
inferkit_status inferkit_reply_push(inferkit_reply *reply, uint32_t token, inferkit_delta *out);

// Ends the reply early, as when the context is full, and releases the text that it held back.
inferkit_status inferkit_reply_finish(inferkit_reply *reply, inferkit_delta *out);

// Frees the reply, and with it the latest delta's text and parts.
void inferkit_reply_free(inferkit_reply *reply);

// ---- Picking tokens ----

// One sequence's settings, seed and history.
typedef struct inferkit_sampler inferkit_sampler;

// Working memory. Keep one for each thread, and use it with any sampler. No result depends on what it has held.
typedef struct inferkit_scratch inferkit_scratch;

typedef struct {
    uint32_t token;
    float logprob;
} inferkit_logprob;

typedef struct {
    uint32_t token;
    // Whether it is one of the settings' end tokens.
    bool is_end;
    // The natural logarithm of its probability, or NaN unless the settings ask for "logprobs".
    float logprob;
    // As many of the likeliest tokens as the settings ask for, best first. They last until the scratch is used again
    // or freed.
    const inferkit_logprob *top;
    size_t top_len;
} inferkit_picked;

// Creates an empty scratch, which grows to fit the rows that it is used for.
inferkit_status inferkit_scratch_new(inferkit_scratch **out);

// Frees the scratch, and with it the latest `top`.
void inferkit_scratch_free(inferkit_scratch *scratch);

// Creates a sampler with an empty history. If the settings have no seed, it takes a fresh one.
inferkit_status inferkit_sampler_new(const inferkit_sampling *sampling, inferkit_sampler **out);

// Creates a copy, history included, for one of a request's n choices. Its random numbers are independent of the
// original's, and of every other `branch`'s.
inferkit_status inferkit_sampler_fork(const inferkit_sampler *sampler, uint64_t branch, inferkit_sampler **out);

// Replaces all the settings, as in the middle of a conversation. The history stays, and the new rules apply to all of
// it. The seed and the vocabulary's length stay unless `sampling` has its own.
inferkit_status inferkit_sampler_set(inferkit_sampler *sampler, const inferkit_sampling *sampling);

// Adds tokens to the history. A prompt's tokens do not count for "min_tokens", and count for "frequency_penalty" and
// "presence_penalty" only under llama.cpp's preset. An array of non-negative int32_t may be cast.
inferkit_status inferkit_sampler_observe(inferkit_sampler *sampler, const uint32_t *tokens, size_t len, bool is_prompt);

// Forgets up to `count` generated tokens, newest first. The prompt stays. If it forgets any, the sampler goes on with
// new random numbers, so picking again is an independent draw.
inferkit_status inferkit_sampler_rewind(inferkit_sampler *sampler, size_t count);

// Draws the next token, and adds it to the history. Fails with ERROR_NO_TOKEN or ERROR_LOGIT.
inferkit_status inferkit_sampler_pick(inferkit_sampler *sampler,
                                      const inferkit_logits *logits,
                                      inferkit_scratch *scratch,
                                      inferkit_picked *out);

// As inferkit_sampler_pick, but leaves the history alone: observe the token if you keep it. Attempt 0 gives the token
// that inferkit_sampler_pick would, and each other attempt is an independent draw.
inferkit_status inferkit_sampler_draw(const inferkit_sampler *sampler,
                                      const inferkit_logits *logits,
                                      uint32_t attempt,
                                      inferkit_scratch *scratch,
                                      inferkit_picked *out);

// Frees the sampler. Its forks keep working.
void inferkit_sampler_free(inferkit_sampler *sampler);

// ---- A model ----

// What is known of a model besides its weights: its vocabulary, end tokens, defaults, context and markers. It never
// changes, so threads can share one.
typedef struct inferkit_model inferkit_model;

// Reads a Hugging Face folder: tokenizer.json, and where they exist generation_config.json, config.json,
// tokenizer_config.json and chat_template.jinja. `runtime` is an INFERKIT_RUNTIME_ constant, and says whose defaults
// and rules apply.
//
// `options` is empty, or a JSON object with any of these keys, which win over the files:
//
// - "defaults": an object of settings, in a request's words, for requests that do not set them.
// - "context": the most tokens that a prompt and its reply may have together.
// - "chat_template": the template's source. It is searched for the next two, and never rendered.
// - "reasoning": a list of the opening and the closing tag of the model's reasoning.
// - "calls": the format of its tool calls, by the name that vLLM's --tool-call-parser has, such as "hermes".
//
// Fails with ERROR_SETTING, and names the file or the option.
inferkit_status inferkit_model_open(inferkit_str folder, uint32_t runtime, inferkit_str options, inferkit_model **out);

// Creates a model that has no folder, such as one from a GGUF file, with `len` end tokens. Give its "chat_template"
// and its "context" in `options`, which are those of inferkit_model_open. Fails with ERROR_SETTING.
inferkit_status inferkit_model_new(const inferkit_vocabulary *vocabulary,
                                   const uint32_t *end_tokens,
                                   size_t len,
                                   uint32_t runtime,
                                   inferkit_str options,
                                   inferkit_model **out);

// Creates a handle to the model's vocabulary. No token is copied.
inferkit_status inferkit_model_vocabulary(const inferkit_model *model, inferkit_vocabulary **out);

// Frees the model. Generations that were made from it keep working.
void inferkit_model_free(inferkit_model *model);

// ---- What a token adds to a generation ----

// What is new of one tool call.
typedef struct {
    // Which of the reply's calls it is, from 0.
    size_t index;
    // The whole name, in the call's first delta. Otherwise empty.
    inferkit_str name;
    // Likewise its id, if the model writes one.
    inferkit_str id;
    // More of the arguments. Joined, those of a complete call are a JSON object.
    inferkit_str arguments;
    // True once, in the call's last delta. A call that never has it was cut short or broken, so do not run it.
    bool is_complete;
} inferkit_call;

// The fields of OpenAI's delta. Any may be empty. Its pointers last until the generation's next step, push or finish,
// or until it is freed.
typedef struct {
    // The token, to feed to the model. A step that took none repeats the last one, or has 0.
    uint32_t token;
    // The answer's new text, in whole characters.
    inferkit_str text;
    // The reasoning's new text.
    inferkit_str reasoning;
    // At most one for each index.
    const inferkit_call *calls;
    size_t calls_len;
    // An INFERKIT_FINISH_ constant.
    uint32_t finish;
} inferkit_step;

// How likely one generated token was, and which tokens were likeliest in its place.
typedef struct {
    uint32_t token;
    // The natural logarithm of its probability. It can be -inf for a token that a thinking budget forced.
    float logprob;
    // 1 plus the number of likelier tokens.
    uint32_t rank;
    // As many of the likeliest tokens as the request asks for, best first.
    const inferkit_logprob *top;
    size_t top_len;
} inferkit_token_logprobs;

// ---- Generating a reply ----

// One choice of one request: its sampler, and its reply so far.
typedef struct inferkit_generation inferkit_generation;

// Reads the JSON body of an OpenAI, vLLM or llama-server request, and starts a reply to `prompt`: all the `len` tokens
// that the model reads first, the chat template's included. An array of non-negative int32_t may be cast.
//
// A chat's reply has reasoning, an answer and, if the request has "tools", calls. Any other reply is only text.
// Fields that are the server's, such as "messages", "n" and "stream", are skipped. A field that needs a tokenizer is
// refused: "bad_words", text in "logit_bias", and a thinking budget whose closing tag is not one token.
//
// Fails with ERROR_SETTING for a bad request, or a prompt that fills the context. See inferkit_last_error_field().
inferkit_status inferkit_generation_new(const inferkit_model *model,
                                        inferkit_str request,
                                        bool is_chat,
                                        const uint32_t *prompt,
                                        size_t len,
                                        inferkit_generation **out);

// Creates a copy, for one of a request's n choices. Its random numbers are independent of the original's, and of every
// other `branch`'s.
inferkit_status inferkit_generation_fork(const inferkit_generation *generation,
                                         uint64_t branch,
                                         inferkit_generation **out);

// Picks the next token, and gives what it adds to the reply. It never draws the row's padding, nor any other id that
// has no token. After the finish, each step is empty and repeats it. Fails with ERROR_NO_TOKEN or ERROR_LOGIT.
inferkit_status inferkit_generation_step(inferkit_generation *generation,
                                         const inferkit_logits *logits,
                                         inferkit_scratch *scratch,
                                         inferkit_step *out);

// As inferkit_sampler_draw, with the generation's settings and history: push the token if you keep it.
inferkit_status inferkit_generation_draw(const inferkit_generation *generation,
                                         const inferkit_logits *logits,
                                         uint32_t attempt,
                                         inferkit_scratch *scratch,
                                         inferkit_picked *out);

// As inferkit_generation_step, for a token that came from a GPU, from a draw or by force. To keep a request's thinking
// budget, push inferkit_generation_forced_token() whenever there is one.
inferkit_status inferkit_generation_push(inferkit_generation *generation, uint32_t token, inferkit_step *out);

// Ends the reply early, as a length, and releases the text that it held back.
inferkit_status inferkit_generation_finish(inferkit_generation *generation, inferkit_step *out);

// Frees the generation, and with it the latest step's text and lists. Its forks keep working.
void inferkit_generation_free(inferkit_generation *generation);

// ---- A generation's state ----

// An INFERKIT_FINISH_ constant, which is 0 while the reply needs more tokens. A limit of 0 finishes it at once.
uint32_t inferkit_generation_finished(const inferkit_generation *generation);

// OpenAI's finish_reason: "length" at the limit, else "tool_calls" if a call began, and else "stop". It is static, and
// ends with a NUL. It is NULL until the finish.
const char *inferkit_generation_finish_reason(const inferkit_generation *generation);

// If the request asks for "logprobs", those of each token whose text the latest step released. Count `index` up from
// 0: the result is NULL past the last, and lasts as the step's text does. There are none for the end token, for tokens
// that start at or after a stop, or for tokens that were pushed.
const inferkit_token_logprobs *inferkit_generation_logprobs(const inferkit_generation *generation, size_t index);

// How many tokens were generated, the end token included: OpenAI's completion_tokens.
size_t inferkit_generation_token_count(const inferkit_generation *generation);

// How many of those are the reasoning's, its tags included: OpenAI's reasoning_tokens.
size_t inferkit_generation_reasoning_token_count(const inferkit_generation *generation);

// The most tokens that it will generate, by the limit and the context, or SIZE_MAX if it has neither.
size_t inferkit_generation_max_tokens(const inferkit_generation *generation);

// Whether the reply is in its reasoning. A grammar for the answer waits meanwhile.
bool inferkit_generation_is_reasoning(const inferkit_generation *generation);

// Whether the thinking budget is spent, so that one token must come next. If so, it is written to `token`, which may
// be NULL. inferkit_generation_step gives that token by itself.
bool inferkit_generation_forced_token(const inferkit_generation *generation, uint32_t *token);

// The request's seed, or else the fresh one, with which it can be replayed. A fork has its original's.
uint64_t inferkit_generation_seed(const inferkit_generation *generation);

// As inferkit_sampling_ignored, for the request, the defaults and the model's files.
const char *inferkit_generation_ignored(const inferkit_generation *generation, size_t index);

// The sampler's values in force, for a kernel that samples on a GPU or a server's own caps. It is the JSON object of
// Rust's Request::settings_json, with every setting: "temperature", "top_k" and so on. It lasts until the generation
// is freed.
inferkit_status inferkit_generation_settings(const inferkit_generation *generation, inferkit_str *out);

#ifdef __cplusplus
}
#endif

#endif
