// Makes an inferkit::Model of what a GGUF file says: its vocabulary, end tokens, chat template and sampler's defaults.

#pragma once

#include <map>
#include <sstream>

#include "model.hpp"

inline uint8_t piece_kind(const llama_vocab *vocab, llama_token token) {
    const llama_token_attr attributes = llama_vocab_get_attr(vocab, token);
    // llama.cpp hides both of these unless it is asked for special tokens.
    if (attributes & (LLAMA_TOKEN_ATTR_CONTROL | LLAMA_TOKEN_ATTR_UNKNOWN)) return INFERKIT_PIECE_SPECIAL;
    return attributes & LLAMA_TOKEN_ATTR_USER_DEFINED ? INFERKIT_PIECE_ADDED : INFERKIT_PIECE_BYTES;
}

// The file's general.sampling.KEY, as text. It is empty if there is none.
inline std::string sampling_value(const Model &model, const std::string &key) {
    char value[512] = "";
    llama_model_meta_val_str(model.weights.get(), ("general.sampling." + key).c_str(), value, sizeof value);
    return value;
}

// The file's general.sampling.*, in a request's words.
inline std::string sampling_defaults(const Model &model) {
    static const std::map<std::string, std::string> numbers = {
        {"temp", "temperature"}, {"top_k", "top_k"}, {"top_p", "top_p"}, {"min_p", "min_p"},
        {"xtc_probability", "xtc_probability"}, {"xtc_threshold", "xtc_threshold"}, {"mirostat", "mirostat"},
        {"penalty_last_n", "repeat_last_n"}, {"penalty_repeat", "repeat_penalty"},
    };
    // A file may spell a step in any of these ways. A request has a letter for each.
    static const std::map<std::string, char> steps = {
        {"penalties", 'e'}, {"dry", 'd'}, {"top_n_sigma", 's'}, {"top-n-sigma", 's'}, {"top_k", 'k'}, {"top-k", 'k'},
        {"typ_p", 'y'}, {"typ-p", 'y'}, {"typ", 'y'}, {"typical-p", 'y'}, {"typical", 'y'},
        {"top_p", 'p'}, {"top-p", 'p'}, {"nucleus", 'p'}, {"min_p", 'm'}, {"min-p", 'm'}, {"xtc", 'x'},
        {"temperature", 't'}, {"temp", 't'},
    };
    std::string letters, defaults;
    std::istringstream sequence(sampling_value(model, "sequence"));
    for (std::string name; std::getline(sequence, name, ';');) {
        if (steps.count(name)) letters += steps.at(name);
    }
    for (const auto &[key, field] : numbers) {
        const std::string number = sampling_value(model, key);
        if (!number.empty()) defaults += inferkit::json_string(field) + ": " + number + ", ";
    }
    return "{" + defaults + "\"samplers\": " + (sequence.str().empty() ? "null" : inferkit::json_string(letters)) + "}";
}

inline inferkit::Model describe(const Model &model, size_t context) {
    std::vector<inferkit::Piece> pieces;
    for (const std::string &piece : model.pieces) pieces.push_back({piece, piece_kind(model.vocab, pieces.size())});
    inferkit::Options options;
    options.context = context;
    options.defaults = sampling_defaults(model);
    if (const char *source = llama_model_chat_template(model.weights.get(), nullptr)) options.chat_template = source;
    const auto vocabulary = or_throw(inferkit::Vocabulary::create(pieces));
    return or_throw(inferkit::Model::create(vocabulary, model.end_tokens, INFERKIT_RUNTIME_LLAMA_CPP, options));
}
