// Times inferkit's pick and llama.cpp's own chain inside llama.cpp's decode loop. bench.sh runs it.
//
//   in_loop MODEL.gguf SEQUENCES STEPS SETTINGS_JSON
//
// The two pick on alternate steps, so each finds the caches as the model left them, and both see the same text and the
// same noise. The one that sits out is told the tokens, untimed. It prints a line for each, and one for the model.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>

#include "model.hpp"

static const char *const PROMPT =
    "<|im_start|>user\nWrite a long story about a lighthouse keeper who finds a message in a bottle. Describe the "
    "island, the weather and the people of the nearest village, and let the keeper tell it in her own words, one day "
    "at a time.<|im_end|>\n<|im_start|>assistant\n";

// The first steps allocate, and are not recorded.
static const int WARM_UP = 4;

// llama.cpp's default chain, without top-n-sigma, typical and XTC, which do nothing at their defaults.
static llama_sampler_ptr chain_of(const Model &model, const nlohmann::json &settings, uint32_t seed) {
    const char *breakers[4] = {"\n", ":", "\"", "*"};
    llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
    for (llama_sampler *link : {
             llama_sampler_init_penalties(64, settings.value("repeat_penalty", 1.0f), 0, 0),
             llama_sampler_init_dry(model.vocab, llama_model_n_ctx_train(model.weights.get()),
                                    settings.value("dry_multiplier", 0.0f), 1.75f, 2, -1, breakers, 4),
             llama_sampler_init_top_k(settings.value("top_k", 40)),
             llama_sampler_init_top_p(settings.value("top_p", 0.95f), 0),
             llama_sampler_init_min_p(settings.value("min_p", 0.05f), 0),
             llama_sampler_init_temp(settings.value("temperature", 0.8f)),
             llama_sampler_init_dist(seed),
         }) {
        llama_sampler_chain_add(chain.get(), link);
    }
    return chain;
}

// The same settings for inferkit, with the model's end tokens and DRY's usual breakers, over llama.cpp's defaults.
static inferkit::Sampling sampling_of(const Model &model, nlohmann::json settings) {
    settings["eos_token_id"] = model.end_tokens;
    for (size_t token = 0; token < model.pieces.size(); token++) {
        if (model.pieces[token].find_first_of("\n:\"*") != std::string::npos) settings["dry_breaker_ids"] += token;
    }
    const auto preset = or_throw(inferkit::Sampling::preset(INFERKIT_RUNTIME_LLAMA_CPP));
    return or_throw(inferkit::Sampling::from_json(settings.dump(), model.pieces.size(), &preset));
}

// The time of each step, in microseconds for one sequence.
struct Times {
    std::vector<double> steps;

    template <class Work> void add(bool is_recorded, size_t sequences, Work work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
        if (is_recorded) steps.push_back(elapsed.count() / sequences);
    }

    void print_median(const char *runner) {
        std::sort(steps.begin(), steps.end());
        std::printf("%s\t%.2f\n", runner, steps.at(steps.size() / 2));
    }
};

static void run(const Model &model, int sequences, int steps, const nlohmann::json &settings) {
    const std::vector<llama_token> prompt = model.tokenize(PROMPT);
    llama_context_params params = llama_context_default_params();
    params.n_seq_max = sequences;
    params.n_ctx = sequences * (prompt.size() + WARM_UP + steps);
    // With one thread, the model and the pick share a core's caches, and no worker spins during the pick.
    params.n_threads = params.n_threads_batch = 1;
    const llama_context_ptr owner = model.context(params);
    llama_context *context = owner.get();
    auto decode = [&](llama_batch batch) {
        if (llama_decode(context, batch) != 0) throw std::runtime_error("llama_decode failed");
        llama_synchronize(context);
    };

    inferkit::Scratch scratch;
    auto first = or_throw(inferkit::Sampler::create(sampling_of(model, settings)));
    first.observe_prompt(prompt);
    std::vector<llama_token> all_but_last(prompt.begin(), prompt.end() - 1);
    decode(llama_batch_get_one(all_but_last.data(), all_but_last.size()));

    std::vector<inferkit::Sampler> samplers;
    std::vector<llama_sampler_ptr> chains;
    llama_batch batch = llama_batch_init(sequences, 0, 1);
    batch.n_tokens = sequences;
    for (int i = 0; i < sequences; i++) {
        if (i > 0) llama_memory_seq_cp(llama_get_memory(context), 0, i, -1, -1);
        samplers.push_back(or_throw(first.fork(i)));
        chains.push_back(chain_of(model, settings, i));
        for (llama_token token : prompt) llama_sampler_accept(chains[i].get(), token);
        batch.token[i] = prompt.back();
        batch.n_seq_id[i] = 1;
        batch.seq_id[i][0] = i;
        batch.logits[i] = true;
    }

    Times ours, theirs, forward;
    for (int step = 0; step < WARM_UP + steps; step++) {
        std::fill_n(batch.pos, sequences, all_but_last.size() + step);
        forward.add(step >= WARM_UP, sequences, [&] { decode(batch); });
        if (step % 2 == 0) {
            ours.add(step >= WARM_UP, sequences, [&] {
                for (int i = 0; i < sequences; i++) {
                    batch.token[i] = or_throw(samplers[i].pick(model.logits(context, i), scratch)).token;
                }
            });
            for (int i = 0; i < sequences; i++) llama_sampler_accept(chains[i].get(), batch.token[i]);
        } else {
            theirs.add(step >= WARM_UP, sequences, [&] {
                for (int i = 0; i < sequences; i++) batch.token[i] = llama_sampler_sample(chains[i].get(), context, i);
            });
            for (int i = 0; i < sequences; i++) samplers[i].observe(batch.token[i]);
        }
    }
    llama_batch_free(batch);
    ours.print_median("inferkit");
    theirs.print_median("llama.cpp");
    forward.print_median("model");
}

int main(int argc, char **argv) try {
    if (argc != 5) throw std::runtime_error("usage: in_loop MODEL.gguf SEQUENCES STEPS SETTINGS_JSON");
    run(Model(argv[1]), std::stoi(argv[2]), std::stoi(argv[3]), nlohmann::json::parse(argv[4]));
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
