// What the example and the benchmark share: a model that llama.cpp has loaded.

#pragma once

#include <llama-cpp.h>

#include <cstdio>
#include <inferkit.hpp>
#include <stdexcept>
#include <string>
#include <vector>

template <class T> T or_throw(inferkit::Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return *std::move(result);
}

struct Model {
    llama_model_ptr weights;
    const llama_vocab *vocab;
    std::vector<std::string> pieces;
    std::vector<llama_token> end_tokens;

    explicit Model(const std::string &path) {
        llama_log_set([](ggml_log_level level, const char *text, void *) {
            if (level == GGML_LOG_LEVEL_ERROR) std::fputs(text, stderr);
        }, nullptr);
        ggml_backend_load_all();
        weights.reset(llama_model_load_from_file(path.c_str(), llama_model_default_params()));
        if (!weights) throw std::runtime_error("llama.cpp could not load " + path);
        vocab = llama_model_get_vocab(weights.get());
        for (llama_token token = 0; token < llama_vocab_n_tokens(vocab); token++) {
            // Given no room, llama.cpp returns minus the size that it needs.
            std::string &piece = pieces.emplace_back(-llama_token_to_piece(vocab, token, nullptr, 0, 0, true), '\0');
            llama_token_to_piece(vocab, token, piece.data(), piece.size(), 0, true);
            if (llama_vocab_is_eog(vocab, token)) end_tokens.push_back(token);
        }
    }

    llama_context_ptr context(llama_context_params params) const {
        llama_context_ptr context(llama_init_from_model(weights.get(), params));
        if (!context) throw std::runtime_error("llama.cpp could not create a context");
        return context;
    }

    std::vector<llama_token> tokenize(const std::string &text) const {
        std::vector<llama_token> tokens(-llama_tokenize(vocab, text.data(), text.size(), nullptr, 0, true, true));
        llama_tokenize(vocab, text.data(), text.size(), tokens.data(), tokens.size(), true, true);
        return tokens;
    }

    // One of the rows that the last llama_decode computed, where llama.cpp left it.
    inferkit_logits logits(llama_context *context, int index) const {
        return inferkit::logits(llama_get_logits_ith(context, index), pieces.size());
    }
};
