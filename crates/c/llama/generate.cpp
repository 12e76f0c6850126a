// llama.cpp runs the model, and inferkit does the rest. The answer goes to stdout, and reasoning and calls to stderr.
//
//   generate model.gguf chat "Why is the sky blue?" '{"max_tokens": 64, "stop": "\n\n", "dry_multiplier": 0.8}'

#include <algorithm>
#include <iostream>
#include <thread>

#include "gguf_model.hpp"

// The room after the prompt. A model may allow so much more that its cache would not fit in memory.
static const size_t MAX_REPLY = 4096;

// One user's message, in the model's format. llama.cpp's C interface knows the common formats, and writes no tools.
static std::string chat_prompt(const Model &model, const std::string &text) {
    const char *source = llama_model_chat_template(model.weights.get(), nullptr);
    const llama_chat_message message = {"user", text.c_str()};
    const int size = source ? llama_chat_apply_template(source, &message, 1, true, nullptr, 0) : -1;
    if (size < 0) throw std::runtime_error("the model has no chat template that llama.cpp knows");
    std::string prompt(size, '\0');
    llama_chat_apply_template(source, &message, 1, true, prompt.data(), size);
    return prompt;
}

static void generate(const Model &model, bool is_chat, const std::string &text, const std::string &request) {
    std::vector<llama_token> input = model.tokenize(is_chat ? chat_prompt(model, text) : text);
    if (input.empty()) throw std::runtime_error("the prompt is empty");
    const size_t trained = llama_model_n_ctx_train(model.weights.get());
    const inferkit::Model rules = describe(model, std::min(trained, input.size() + MAX_REPLY));
    auto generation = or_throw(is_chat ? rules.chat(request, input) : rules.completion(request, input));
    for (const auto name : generation.ignored()) std::cerr << "warning: " << name << " is ignored\n";

    llama_context_params params = llama_context_default_params();
    params.n_ctx = params.n_batch = input.size() + generation.max_tokens();
    params.n_threads = params.n_threads_batch = std::max(1u, std::thread::hardware_concurrency() / 2);
    const llama_context_ptr context = model.context(params);

    inferkit::Scratch scratch;
    while (!generation.finished()) {
        if (llama_decode(context.get(), llama_batch_get_one(input.data(), input.size())) != 0) {
            throw std::runtime_error("llama_decode failed");
        }
        const inferkit::Step step = or_throw(generation.step(model.logits(context.get(), -1), scratch));
        std::cerr << step.reasoning;
        std::cout << step.text << std::flush;
        for (const auto &call : step.calls) std::cerr << call.name << call.arguments << (call.is_complete ? "\n" : "");
        input.assign(1, step.token);
    }
    std::cout << '\n';
}

int main(int argc, char **argv) try {
    const std::string mode = argc == 4 || argc == 5 ? argv[2] : "";
    if (mode != "chat" && mode != "completion") {
        throw std::runtime_error("usage: generate MODEL.gguf chat|completion PROMPT [REQUEST_JSON]");
    }
    generate(Model(argv[1]), mode == "chat", argv[3], argc == 5 ? argv[4] : "{}");
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
