/* Models, requests, steps and a generation's state cross the interface whole. Rust's own tests cover the rules. */

#include "check.h"

enum { END, THINK, THOUGHT, CALL, CALLED, HMM, OS, LO, HEAD, TAIL, TOKENS };
static const char *const MARKERS = "{\"reasoning\": [\"<think>\", \"</think>\"], \"calls\": \"hermes\"}";
static const uint32_t PROMPT[] = {HMM, HMM};
static inferkit_scratch *scratch;

/* A model whose inputs have all been freed. */
static inferkit_model *model_of(uint32_t runtime, const char *options) {
    const inferkit_str pieces[TOKENS] = {
        str("</s>"), str("<think>"), str("</think>"), str("<tool_call>"), str("</tool_call>"), str("Hmm"), str("Os"),
        str("lo"), str("{\"name\": \"time\", \"arguments\": {\"city\": \""), str("\"}}"),
    };
    const uint8_t added = INFERKIT_PIECE_ADDED, kinds[TOKENS] = {INFERKIT_PIECE_SPECIAL, added, added, added, added};
    const uint32_t end = END;
    inferkit_vocabulary *vocabulary;
    inferkit_model *model;
    OK(inferkit_vocabulary_new(pieces, kinds, TOKENS, &vocabulary));
    OK(inferkit_model_new(vocabulary, &end, 1, runtime, str(options), &model));
    inferkit_vocabulary_free(vocabulary);
    return model;
}

/* Frees the model. */
static inferkit_generation *start(inferkit_model *model, const char *request, bool is_chat) {
    inferkit_generation *generation;
    char *copy = strcpy(malloc(strlen(request) + 1), request);
    OK(inferkit_generation_new(model, str(copy), is_chat, PROMPT, COUNT(PROMPT), &generation));
    free(copy);
    inferkit_model_free(model);
    return generation;
}

static inferkit_generation *chat(const char *request) {
    return start(model_of(INFERKIT_RUNTIME_VLLM, MARKERS), request, true);
}

/* The row favours `token`, and then the one after it. Its padding would win, or fail the step. */
static inferkit_step step(inferkit_generation *generation, uint32_t token) {
    float row[TOKENS + 2] = {[TOKENS] = 99, [TOKENS + 1] = NAN};
    const inferkit_logits logits = inferkit_logits_of(row, COUNT(row), INFERKIT_DTYPE_F32);
    inferkit_step step;
    row[token] = 50, row[(token + 1) % TOKENS] = 20;
    OK(inferkit_generation_step(generation, &logits, scratch, &step));
    CHECK(step.text.data && step.reasoning.data && step.finish == inferkit_generation_finished(generation));
    return step;
}

static bool has_setting(const inferkit_generation *generation, const char *setting) {
    inferkit_str json;
    char copy[2000] = "";
    OK(inferkit_generation_settings(generation, &json));
    CHECK(json.len < sizeof copy);
    return strstr(memcpy(copy, json.data, json.len), setting);
}

static void a_chat_has_reasoning_an_answer_and_calls(void) {
    inferkit_generation *generation = chat("{\"tools\": [{\"function\": {\"name\": \"time\"}}]}");
    CHECK(step(generation, THINK).token == THINK && inferkit_generation_is_reasoning(generation));
    CHECK(is(step(generation, HMM).reasoning, "Hmm") && is(step(generation, THOUGHT).text, ""));
    CHECK(is(step(generation, HMM).text, "Hmm") && !inferkit_generation_is_reasoning(generation));
    for (size_t index = 0; index < 2; index++) {
        CHECK(step(generation, CALL).calls_len == 0);
        inferkit_step next = step(generation, HEAD);
        CHECK(next.calls_len == 1 && next.calls[0].index == index && is(next.calls[0].name, "time"));
        CHECK(is(next.calls[0].id, "") && !next.calls[0].is_complete);
        next = step(generation, OS);
        CHECK(next.calls_len == 1 && is(next.calls[0].name, "") && is(next.calls[0].arguments, "Os"));
        next = step(generation, TAIL);
        CHECK(next.calls_len == 1 && is(next.calls[0].arguments, "\"}") && next.calls[0].is_complete);
        CHECK(step(generation, CALLED).calls_len == 0 && !inferkit_generation_finish_reason(generation));
    }
    CHECK(step(generation, END).finish == INFERKIT_FINISH_END);
    CHECK(inferkit_generation_token_count(generation) == 15);
    CHECK(inferkit_generation_reasoning_token_count(generation) == 3);
    const char *reason = inferkit_generation_finish_reason(generation);
    inferkit_generation_free(generation);
    CHECK(!strcmp(reason, "tool_calls"));
}

static void a_completion_is_only_text_and_finish_releases_what_was_held_back(void) {
    inferkit_generation *generation = start(model_of(INFERKIT_RUNTIME_VLLM, MARKERS), "{\"stop\": \"slo\"}", false);
    inferkit_generation *fork;
    inferkit_step next;
    CHECK(is(step(generation, THINK).text, "<think>") && is(step(generation, OS).text, "O"));
    OK(inferkit_generation_fork(generation, 1, &fork));
    OK(inferkit_generation_push(generation, LO, &next));
    CHECK(next.token == LO && is(next.text, "") && next.finish == INFERKIT_FINISH_STOP);
    CHECK(!strcmp(inferkit_generation_finish_reason(generation), "stop"));
    inferkit_generation_free(generation);
    OK(inferkit_generation_finish(fork, &next));
    CHECK(is(next.text, "s") && next.finish == INFERKIT_FINISH_LENGTH);
    CHECK(!strcmp(inferkit_generation_finish_reason(fork), "length") && has_setting(fork, "\"top_k\":0"));
    inferkit_generation_free(fork);
}

static void log_probabilities_come_with_their_text(void) {
    inferkit_generation *generation = chat("{\"stop\": \"Oslo!\", \"logprobs\": 2}");
    const uint32_t tokens[] = {OS, LO, HMM};
    CHECK(is(step(generation, OS).text, "") && is(step(generation, LO).text, ""));
    CHECK(!inferkit_generation_logprobs(generation, 0) && is(step(generation, HMM).text, "OsloHmm"));
    for (size_t i = 0; i < COUNT(tokens); i++) {
        const inferkit_token_logprobs *one = inferkit_generation_logprobs(generation, i);
        CHECK(one->token == tokens[i] && one->rank == 1 && fabsf(one->logprob) < 1e-5f && one->top_len == 2);
        CHECK(one->top[1].token == tokens[i] + 1 && fabsf(one->top[1].logprob + 30) < 1e-4f);
    }
    CHECK(!inferkit_generation_logprobs(generation, COUNT(tokens)));
    inferkit_generation_free(generation);
}

static void a_spent_thinking_budget_forces_the_closing_tag(void) {
    inferkit_generation *generation = chat("{\"thinking_token_budget\": 1}");
    uint32_t token = 77;
    CHECK(step(generation, THINK).token == THINK);
    CHECK(!inferkit_generation_forced_token(generation, &token) && token == 77);
    CHECK(step(generation, HMM).token == HMM && inferkit_generation_forced_token(generation, NULL));
    CHECK(inferkit_generation_forced_token(generation, &token) && token == THOUGHT);
    CHECK(step(generation, HMM).token == THOUGHT);
    inferkit_generation_free(generation);
}

static void a_draw_is_the_next_step_and_attempts_and_forks_differ(void) {
    const float flat[TOKENS] = {-INFINITY};
    const inferkit_logits logits = inferkit_logits_of(flat, TOKENS, INFERKIT_DTYPE_F32);
    inferkit_generation *generation = chat("{\"seed\": 4294967298, \"num_beams\": 2}"), *fork;
    int same_attempts = 0, same_forks = 0;
    OK(inferkit_generation_fork(generation, 1, &fork));
    for (int i = 0; i < 40; i++) {
        inferkit_picked first, second;
        inferkit_step own, forked;
        OK(inferkit_generation_draw(generation, &logits, 0, scratch, &first));
        OK(inferkit_generation_draw(generation, &logits, 1, scratch, &second));
        OK(inferkit_generation_step(generation, &logits, scratch, &own));
        OK(inferkit_generation_step(fork, &logits, scratch, &forked));
        CHECK(own.token == first.token);
        same_attempts += first.token == second.token, same_forks += own.token == forked.token;
    }
    CHECK(same_attempts < 20 && same_forks < 20 && inferkit_generation_seed(fork) == UINT64_C(4294967298));
    CHECK(!strcmp(inferkit_generation_ignored(fork, 0), "num_beams") && !inferkit_generation_ignored(fork, 1));
    inferkit_generation_free(generation);
    inferkit_generation_free(fork);
}

static void each_runtime_and_option_sets_its_own_limit(void) {
    const struct {
        uint32_t runtime;
        const char *options;
        size_t max_tokens;
    } cases[] = {
        {INFERKIT_RUNTIME_TRANSFORMERS, "", 20},
        {INFERKIT_RUNTIME_VLLM, " \n", 16},
        {INFERKIT_RUNTIME_LLAMA_CPP, "{\"context\": null, \"defaults\": null}", SIZE_MAX},
        {INFERKIT_RUNTIME_LLAMA_CPP, "\xef\xbb\xbf{\"context\": 9}\r\n", 7},
        {INFERKIT_RUNTIME_LLAMA_CPP, "{\"defaults\": {\"n_predict\": 0}}", 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        inferkit_generation *generation = start(model_of(cases[i].runtime, cases[i].options), "{}", false);
        CHECK(inferkit_generation_max_tokens(generation) == cases[i].max_tokens);
        CHECK(!inferkit_generation_finished(generation) == (cases[i].max_tokens > 0));
        inferkit_generation_free(generation);
    }
}

static void a_folder_gives_the_vocabulary_the_defaults_and_the_end_tokens(void) {
    inferkit_model *model;
    inferkit_vocabulary *vocabulary;
    inferkit_step next;
    inferkit_str bytes;
    OK(inferkit_model_open(str("model"), INFERKIT_RUNTIME_VLLM, str("{\"defaults\": {\"top_k\": 2}}"), &model));
    OK(inferkit_model_vocabulary(model, &vocabulary));
    inferkit_generation *generation = start(model, "{}", true);
    CHECK(has_setting(generation, "\"temperature\":0.6,") && has_setting(generation, "\"top_k\":2,"));
    OK(inferkit_generation_push(generation, 9, &next));
    CHECK(next.finish == INFERKIT_FINISH_END);
    inferkit_generation_free(generation);
    OK(inferkit_vocabulary_bytes(vocabulary, 1, &bytes));
    CHECK(inferkit_vocabulary_len(vocabulary) == 10 && is(bytes, "\xe2"));
    FAILS(ARGUMENT, "no token 2", inferkit_vocabulary_bytes(vocabulary, 2, &bytes));
    inferkit_vocabulary_free(vocabulary);
}

int main(void) {
    OK(inferkit_scratch_new(&scratch));
    a_chat_has_reasoning_an_answer_and_calls();
    a_completion_is_only_text_and_finish_releases_what_was_held_back();
    log_probabilities_come_with_their_text();
    a_spent_thinking_budget_forces_the_closing_tag();
    a_draw_is_the_next_step_and_attempts_and_forks_differ();
    each_runtime_and_option_sets_its_own_limit();
    a_folder_gives_the_vocabulary_the_defaults_and_the_end_tokens();
    inferkit_scratch_free(scratch);
    return 0;
}
