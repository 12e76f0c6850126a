// inferkit for C++17: types that own the objects of inferkit.h, which documents each call. docs/c.md has an example.
// It needs neither exceptions nor RTTI. Licensed under MIT OR Apache-2.0.

#ifndef INFERKIT_HPP
#define INFERKIT_HPP

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "inferkit.h"

namespace inferkit {

struct Error {
    inferkit_status status;
    std::string message;
    // The request's field at fault, or empty.
    std::string field;
};

// A value or an error, as std::expected is. Reading the value of a failed one prints the error, and aborts. A method
// below that returns no Result can fail only on an object that was moved from, or by a bug, and then aborts too.
template <class T = std::monostate> class [[nodiscard]] Result {
  public:
    Result(T value) : state_(std::move(value)) {}
    Result(Error error) : state_(std::move(error)) {}

    explicit operator bool() const { return state_.index() == 0; }
    const Error &error() const { return require(std::get_if<1>(&state_)); }
    T &operator*() & { return require(std::get_if<0>(&state_)); }
    const T &operator*() const & { return require(std::get_if<0>(&state_)); }
    T operator*() && { return std::move(**this); }
    T *operator->() { return &**this; }
    const T *operator->() const { return &**this; }

  private:
    template <class U> U &require(U *held) const {
        if (held) return *held;
        const Error *error = std::get_if<1>(&state_);
        std::fprintf(stderr, "inferkit: %s\n", error ? error->message.c_str() : "a result has no error to read");
        std::abort();
    }

    std::variant<T, Error> state_;
};

namespace detail {

inline inferkit_str str(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view view(inferkit_str text) { return {text.data, text.len}; }

// Calls a function of inferkit.h whose last parameter receives an Out, and makes a T of that.
template <class T, class Out = T, class Function, class... Args> Result<T> call(Function function, Args... args) {
    Out out{};
    const inferkit_status status = function(args..., &out);
    if (status == INFERKIT_OK) return T(out);
    return Error{status, inferkit_last_error(), inferkit_last_error_field()};
}

inline Result<> check(inferkit_status status) {
    return call<std::monostate>([status](std::monostate *) { return status; });
}

// Runtimes keep their tokens as int32_t, int64_t or uint64_t.
template <class Tokens> std::vector<uint32_t> ids(const Tokens &tokens) {
    std::vector<uint32_t> ids;
    ids.reserve(std::size(tokens));
    for (const auto token : tokens) ids.push_back(static_cast<uint32_t>(token));
    return ids;
}

template <class Object, class Name> std::vector<std::string_view> names(Name name_at, const Object *object) {
    std::vector<std::string_view> names;
    while (const char *name = name_at(object, names.size())) names.push_back(name);
    return names;
}

// It can be moved, and not copied. get() is for the calls of inferkit.h.
template <class Self, class Object, void (*destroy)(Object *)> class Owner {
  public:
    explicit Owner(Object *object) : object_(object) {}
    Object *get() { return object_.get(); }
    const Object *get() const { return object_.get(); }

    // Takes over the object that a function of inferkit.h creates.
    template <class Function, class... Args> static Result<Self> make(Function function, Args... args) {
        return call<Self, Object *>(function, args...);
    }

  private:
    struct Free {
        void operator()(Object *object) const { destroy(object); }
    };
    std::unique_ptr<Object, Free> object_;
};

} // namespace detail

// `text` as a JSON string, for a request or for defaults.
inline std::string json_string(std::string_view text) {
    std::string json = "\"";
    for (const char byte : text) {
        if (byte == '"' || byte == '\\') json += '\\';
        if (static_cast<unsigned char>(byte) >= 0x20) json += byte;
        else json += {'\\', 'u', '0', '0', "01"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    return json + '"';
}

// A row of floats, which is not copied. inferkit_logits_of() takes the other types.
inline inferkit_logits logits(const float *row, size_t len) { return inferkit_logits_of(row, len, INFERKIT_DTYPE_F32); }

// Working memory. Keep one for each thread.
struct Scratch : detail::Owner<Scratch, inferkit_scratch, inferkit_scratch_free> {
    Scratch() : Owner(*detail::call<inferkit_scratch *>(inferkit_scratch_new)) {}
};

// ---- The whole loop ----

struct Piece {
    std::string_view text;
    uint8_t kind = INFERKIT_PIECE_BYTES;
};

struct Vocabulary : detail::Owner<Vocabulary, inferkit_vocabulary, inferkit_vocabulary_free> {
    using Owner::Owner;

    static Result<Vocabulary> create(const std::vector<Piece> &pieces) {
        std::vector<inferkit_str> texts;
        std::vector<uint8_t> kinds;
        for (const Piece &piece : pieces) {
            texts.push_back(detail::str(piece.text));
            kinds.push_back(piece.kind);
        }
        return make(inferkit_vocabulary_new, texts.data(), kinds.data(), pieces.size());
    }
    static Result<Vocabulary> from_json(std::string_view tokenizer_json) {
        return make(inferkit_vocabulary_from_json, detail::str(tokenizer_json));
    }

    size_t size() const { return inferkit_vocabulary_len(get()); }
    Result<std::string_view> bytes(uint32_t token) const {
        const auto bytes = detail::call<inferkit_str>(inferkit_vocabulary_bytes, get(), token);
        if (!bytes) return bytes.error();
        return detail::view(*bytes);
    }
};

struct Call {
    size_t index;
    std::string_view name, id, arguments;
    bool is_complete;
};

// Its text lasts until the generation's next step, push or finish.
struct Step {
    uint32_t token;
    std::string_view text, reasoning;
    std::vector<Call> calls;
    uint32_t finish;

    explicit Step(const inferkit_step &step)
        : token(step.token), text(detail::view(step.text)), reasoning(detail::view(step.reasoning)),
          finish(step.finish) {
        for (size_t i = 0; i < step.calls_len; i++) {
            const auto &[index, name, id, arguments, is_complete] = step.calls[i];
            calls.push_back({index, detail::view(name), detail::view(id), detail::view(arguments), is_complete});
        }
    }
};

struct Generation : detail::Owner<Generation, inferkit_generation, inferkit_generation_free> {
    using Owner::Owner;

    Result<Step> step(const inferkit_logits &logits, Scratch &scratch) {
        return detail::call<Step, inferkit_step>(inferkit_generation_step, get(), &logits, scratch.get());
    }
    Result<Step> push(uint32_t token) {
        return detail::call<Step, inferkit_step>(inferkit_generation_push, get(), token);
    }
    Result<Step> finish() { return detail::call<Step, inferkit_step>(inferkit_generation_finish, get()); }
    Result<inferkit_picked> draw(const inferkit_logits &logits, uint32_t attempt, Scratch &scratch) const {
        return detail::call<inferkit_picked>(inferkit_generation_draw, get(), &logits, attempt, scratch.get());
    }
    Result<Generation> fork(uint64_t branch) const { return make(inferkit_generation_fork, get(), branch); }

    bool finished() const { return inferkit_generation_finished(get()) != INFERKIT_FINISH_NONE; }
    // It is empty until the finish.
    std::string_view finish_reason() const {
        return detail::view(inferkit_str_of(inferkit_generation_finish_reason(get())));
    }
    std::vector<inferkit_token_logprobs> logprobs() const {
        std::vector<inferkit_token_logprobs> all;
        while (const auto *one = inferkit_generation_logprobs(get(), all.size())) all.push_back(*one);
        return all;
    }
    size_t token_count() const { return inferkit_generation_token_count(get()); }
    size_t reasoning_token_count() const { return inferkit_generation_reasoning_token_count(get()); }
    size_t max_tokens() const { return inferkit_generation_max_tokens(get()); }
    bool is_reasoning() const { return inferkit_generation_is_reasoning(get()); }
    std::optional<uint32_t> forced_token() const {
        uint32_t token = 0;
        return inferkit_generation_forced_token(get(), &token) ? std::optional(token) : std::nullopt;
    }
    uint64_t seed() const { return inferkit_generation_seed(get()); }
    std::vector<std::string_view> ignored() const { return detail::names(inferkit_generation_ignored, get()); }
    std::string_view settings() const {
        return detail::view(*detail::call<inferkit_str>(inferkit_generation_settings, get()));
    }
};

// The options of inferkit_model_open. One that is empty is not set.
struct Options {
    // A JSON object.
    std::string defaults;
    std::optional<size_t> context;
    std::string chat_template;
    std::optional<std::pair<std::string, std::string>> reasoning;
    std::string calls;

    std::string json() const {
        std::string json = "{\"context\": " + (context ? std::to_string(*context) : "null");
        if (!chat_template.empty()) json += ", \"chat_template\": " + json_string(chat_template);
        if (!calls.empty()) json += ", \"calls\": " + json_string(calls);
        if (!defaults.empty()) json += ", \"defaults\": " + defaults;
        if (!reasoning) return json + "}";
        const auto &[open, close] = *reasoning;
        return json + ", \"reasoning\": [" + json_string(open) + ", " + json_string(close) + "]}";
    }
};

// Tokens, here and below, are any container of integers.
struct Model : detail::Owner<Model, inferkit_model, inferkit_model_free> {
    using Owner::Owner;

    static Result<Model> open(std::string_view folder, uint32_t runtime, const Options &options = {}) {
        return make(inferkit_model_open, detail::str(folder), runtime, detail::str(options.json()));
    }
    template <class Tokens = std::initializer_list<uint32_t>>
    static Result<Model> create(const Vocabulary &vocabulary, const Tokens &end_tokens, uint32_t runtime,
                                const Options &options = {}) {
        const auto ids = detail::ids(end_tokens);
        return make(inferkit_model_new, vocabulary.get(), ids.data(), ids.size(), runtime, detail::str(options.json()));
    }

    Vocabulary vocabulary() const { return *Vocabulary::make(inferkit_model_vocabulary, get()); }
    template <class Tokens = std::initializer_list<uint32_t>>
    Result<Generation> chat(std::string_view request, const Tokens &prompt) const {
        return start(request, true, detail::ids(prompt));
    }
    template <class Tokens = std::initializer_list<uint32_t>>
    Result<Generation> completion(std::string_view request, const Tokens &prompt) const {
        return start(request, false, detail::ids(prompt));
    }

  private:
    Result<Generation> start(std::string_view request, bool is_chat, const std::vector<uint32_t> &ids) const {
        return Generation::make(inferkit_generation_new, get(), detail::str(request), is_chat, ids.data(), ids.size());
    }
};

// ---- Only picking ----

struct Sampling : detail::Owner<Sampling, inferkit_sampling, inferkit_sampling_free> {
    using Owner::Owner;

    static Result<Sampling> preset(uint32_t runtime) { return make(inferkit_sampling_preset, runtime); }
    static Result<Sampling> from_json(std::string_view json, size_t vocabulary_len,
                                      const Sampling *defaults = nullptr) {
        return make(inferkit_sampling_new, detail::str(json), defaults ? defaults->get() : nullptr, vocabulary_len);
    }

    std::vector<std::string_view> ignored() const { return detail::names(inferkit_sampling_ignored, get()); }
};

struct Sampler : detail::Owner<Sampler, inferkit_sampler, inferkit_sampler_free> {
    using Owner::Owner;

    static Result<Sampler> create(const Sampling &sampling) { return make(inferkit_sampler_new, sampling.get()); }

    Result<inferkit_picked> pick(const inferkit_logits &logits, Scratch &scratch) {
        return detail::call<inferkit_picked>(inferkit_sampler_pick, get(), &logits, scratch.get());
    }
    Result<inferkit_picked> draw(const inferkit_logits &logits, uint32_t attempt, Scratch &scratch) const {
        return detail::call<inferkit_picked>(inferkit_sampler_draw, get(), &logits, attempt, scratch.get());
    }
    Result<Sampler> fork(uint64_t branch) const { return make(inferkit_sampler_fork, get(), branch); }
    Result<> set(const Sampling &sampling) { return detail::check(inferkit_sampler_set(get(), sampling.get())); }

    template <class Tokens = std::initializer_list<uint32_t>> void observe_prompt(const Tokens &prompt) {
        const auto ids = detail::ids(prompt);
        *detail::check(inferkit_sampler_observe(get(), ids.data(), ids.size(), true));
    }
    void observe(uint32_t token) { *detail::check(inferkit_sampler_observe(get(), &token, 1, false)); }
    void rewind(size_t count) { *detail::check(inferkit_sampler_rewind(get(), count)); }
};

} // namespace inferkit

#endif
