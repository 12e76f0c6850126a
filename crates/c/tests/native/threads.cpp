// Threads share what they take as const, pass on the rest, and each have their own last error.

#include <future>
#include <string>
#include <thread>
#include <vector>

#include "check.h"

static const float ROW[] = {0, 0.5f, 1, 0.25f};
static const inferkit_logits LOGITS = inferkit_logits_of(ROW, COUNT(ROW), INFERKIT_DTYPE_F32);

struct Shared {
    inferkit_sampling *sampling;
    inferkit_sampler *sampler;
    inferkit_vocabulary *vocabulary;
    inferkit_generation *generation;
};

static std::string generate(const Shared &shared, uint32_t branch) {
    inferkit_scratch *scratch;
    inferkit_sampler *fork;
    inferkit_reply *reply;
    OK(inferkit_scratch_new(&scratch));
    OK(inferkit_sampler_fork(shared.sampler, branch, &fork));
    OK(inferkit_reply_new(shared.vocabulary, shared.sampling, nullptr, 0, 2000, 0, &reply));
    inferkit_generation *choice;
    inferkit_str settings;
    OK(inferkit_generation_fork(shared.generation, branch, &choice));
    OK(inferkit_generation_settings(choice, &settings));
    std::string text(settings.data, settings.len);
    for (inferkit_delta delta{}; delta.finish == INFERKIT_FINISH_NONE;) {
        inferkit_picked picked;
        OK(inferkit_sampler_draw(shared.sampler, &LOGITS, delta.tokens_end, scratch, &picked));
        text += std::to_string(picked.token) + inferkit_sampling_ignored(shared.sampling, 0);
        OK(inferkit_sampler_pick(fork, &LOGITS, scratch, &picked));
        OK(inferkit_reply_push(reply, picked.token, &delta));
        text.append(delta.text.data, delta.text.len);
        inferkit_step step;
        OK(inferkit_generation_step(choice, &LOGITS, scratch, &step));
        text.append(step.text.data, step.text.len);
    }
    std::thread([=] {
        inferkit_generation_free(choice);
        inferkit_reply_free(reply);
        inferkit_sampler_free(fork);
        inferkit_scratch_free(scratch);
    }).join();
    return text;
}

static void threads_that_share_objects_give_the_texts_that_one_thread_does() {
    const inferkit_str pieces[] = {str("a"), str("b"), str("c"), str("d")};
    Shared shared{};
    shared.sampling = sampling_of(R"({"seed": 1, "dry_multiplier": 0.8, "logprobs": 2, "num_beams": 2})");
    OK(inferkit_sampler_new(shared.sampling, &shared.sampler));
    OK(inferkit_vocabulary_new(pieces, nullptr, COUNT(pieces), &shared.vocabulary));
    inferkit_model *model;
    OK(inferkit_model_new(shared.vocabulary, nullptr, 0, INFERKIT_RUNTIME_LLAMA_CPP, str(""), &model));
    OK(inferkit_generation_new(model, str(R"({"dry_multiplier": 0.8})"), true, nullptr, 0, &shared.generation));
    inferkit_model_free(model);
    std::vector<std::future<std::string>> running;
    for (uint32_t branch = 0; branch < 8; branch++) {
        running.push_back(std::async(std::launch::async, generate, shared, branch));
    }
    for (uint32_t branch = 0; branch < 8; branch++) CHECK(running[branch].get() == generate(shared, branch));
    inferkit_sampling_free(shared.sampling);
    inferkit_sampler_free(shared.sampler);
    inferkit_vocabulary_free(shared.vocabulary);
    inferkit_generation_free(shared.generation);
}

// It is made before the thread's first failure, and so destroyed after the library's message is.
struct FailsAtExit {
    ~FailsAtExit() { CHECK(inferkit_scratch_new(nullptr) == INFERKIT_ERROR_ARGUMENT && inferkit_last_error()); }
};

static void the_last_error_is_the_threads_own_and_a_thread_may_fail_as_it_exits() {
    FAILS(ARGUMENT, "sampler is NULL", inferkit_sampler_rewind(nullptr, 1));
    const char *message = inferkit_last_error();
    std::thread([] {
        thread_local FailsAtExit fails_at_exit;
        CHECK(!strcmp(inferkit_last_error(), ""));
        FAILS(ARGUMENT, "out is NULL", inferkit_scratch_new(nullptr));
    }).join();
    inferkit_sampler_free(sampler_of("{}"));
    CHECK(message == inferkit_last_error() && !strcmp(message, "sampler is NULL"));
}

int main() {
    threads_that_share_objects_give_the_texts_that_one_thread_does();
    the_last_error_is_the_threads_own_and_a_thread_may_fail_as_it_exits();
}
