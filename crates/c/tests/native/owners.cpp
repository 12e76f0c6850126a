// inferkit.hpp, without exceptions or RTTI. The sanitizers check that each object is freed once.

#include <inferkit.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "check.h"

using namespace inferkit;

enum { END, THINK, THOUGHT, HI, CALL, TOKENS };

static Model model_of(const Options &options) {
    const auto vocabulary = Vocabulary::create({
        {"</s>", INFERKIT_PIECE_SPECIAL}, {"<think>", INFERKIT_PIECE_ADDED}, {"</think>", INFERKIT_PIECE_ADDED}, {"Hi"},
        {R"(<tool_call>{"name": "a", "arguments": {}}</tool_call><tool_call>{"name": "b")"},
    });
    return *Model::create(*vocabulary, {END}, INFERKIT_RUNTIME_LLAMA_CPP, options);
}

static void a_generation_outlives_its_model_and_gives_views() {
    Options options;
    options.defaults = R"({"top_k": 1, "logprobs": 1})";
    options.context = 12;
    options.reasoning = {"<think>", "</think>"};
    options.calls = "hermes";
    const char *request =
        R"({"tools": [{"function": {"name": "a"}}], "thinking_token_budget": 1, "seed": 5, "num_beams": 2})";
    Generation generation = *model_of(options).chat(request, std::vector<uint64_t>{HI, THINK});
    CHECK(generation.is_reasoning() && !generation.forced_token() && generation.max_tokens() == 10);
    CHECK(generation.seed() == 5 && generation.ignored() == std::vector<std::string_view>{"num_beams"});
    CHECK(generation.settings().find(R"("top_k":1,)") != std::string_view::npos);

    Scratch scratch;
    const float row[TOKENS] = {0, 0, 0, 1, 0};
    CHECK(generation.draw(logits(row, TOKENS), 1, scratch)->token == HI);
    CHECK(generation.step(logits(row, TOKENS), scratch)->reasoning == "Hi" && generation.logprobs().at(0).token == HI);
    CHECK(generation.forced_token() == uint32_t{THOUGHT} && generation.push(THOUGHT)->token == THOUGHT);
    CHECK(generation.push(HI)->text == "Hi");

    Generation fork = *generation.fork(1);
    const Step step = *fork.push(CALL);
    CHECK(step.calls.size() == 2 && step.calls[0].name == "a" && step.calls[0].arguments == "{}");
    CHECK(step.calls[0].is_complete && step.calls[1].index == 1 && step.calls[1].id.empty());
    generation = std::move(fork);
    CHECK(!generation.finished() && generation.finish_reason().empty());
    CHECK(generation.finish()->finish == INFERKIT_FINISH_LENGTH && generation.finish_reason() == "length");
    CHECK(generation.finished() && generation.token_count() == 4 && generation.reasoning_token_count() == 2);
}

static void any_byte_of_an_option_stays_text() {
    const std::string tag("\"\\\n\x1f\0\xc3\xa9", 7);
    Options options;
    options.chat_template = tag;
    options.reasoning = {tag, "</think>"};
    const Model model = *Model::create(*Vocabulary::create({{tag}, {"Hi"}}), {}, INFERKIT_RUNTIME_VLLM, options);
    Generation chat = *model.chat("{}", {1}), completion = *model.completion("{}", {1});
    CHECK(chat.push(0)->text.empty() && chat.push(1)->reasoning == "Hi" && completion.push(0)->text == tag);
    CHECK(model.vocabulary().size() == 2 && *model.vocabulary().bytes(0) == tag && !model.vocabulary().bytes(2));
}

static void an_error_keeps_its_message_and_field() {
    const Model model = *Model::open("model", INFERKIT_RUNTIME_VLLM);
    const auto first = model.chat(R"({"max_tokens": "many"})", {0});
    const auto second = Vocabulary::from_json("{");
    CHECK(!first && first.error().status == INFERKIT_ERROR_SETTING && first.error().field == "max_tokens");
    CHECK(first.error().message.find("many") != std::string::npos && !second && second.error().field.empty());

    int status = 0;
    if (::fork() == 0) _exit(first->finished());
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

static void a_sampler_follows_its_history() {
    const Sampling preset = *Sampling::preset(INFERKIT_RUNTIME_TRANSFORMERS);
    const Sampling sampling = *Sampling::from_json(R"({"repetition_penalty": 9, "num_beams": 2})", 3, &preset);
    CHECK(sampling.ignored().size() == 1);
    Sampler sampler = *Sampler::create(sampling);
    Scratch scratch;
    const float row[] = {3, 2, 1, 99};
    sampler.observe_prompt(std::vector<int32_t>{0});
    sampler.observe(1);
    CHECK(sampler.fork(1)->pick(logits(row, 4), scratch)->token == 2);
    sampler.rewind(2);
    CHECK(sampler.draw(logits(row, 4), 0, scratch)->token == 1);
    CHECK(sampler.set(preset) && sampler.pick(logits(row, 4), scratch)->token == 0);
    CHECK(sampler.pick(logits(row, 0), scratch).error().status == INFERKIT_ERROR_NO_TOKEN);
}

int main() {
    a_generation_outlives_its_model_and_gives_views();
    any_byte_of_an_option_stays_text();
    an_error_keeps_its_message_and_field();
    a_sampler_follows_its_history();
}
