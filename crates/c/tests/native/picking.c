/* Rows, settings and the sampler reach Rust as they were meant. Rust's own tests cover the sampling itself. */

#include "check.h"

static const float FLAT[1000];
static inferkit_scratch *scratch;

static inferkit_picked pick(inferkit_sampler *sampler, inferkit_logits logits) {
    inferkit_picked picked;
    OK(inferkit_sampler_pick(sampler, &logits, scratch, &picked));
    return picked;
}

static uint32_t draw(const inferkit_sampler *sampler, uint32_t attempt) {
    inferkit_picked picked;
    OK(inferkit_sampler_draw(sampler, &(inferkit_logits){.data = FLAT, .len = COUNT(FLAT)}, attempt, scratch, &picked));
    return picked.token;
}

static uint32_t argmax(inferkit_logits logits) {
    uint32_t token;
    OK(inferkit_argmax(&logits, &token));
    return token;
}

static void each_type_is_read_at_any_alignment(void) {
    /* Each row holds 1, 3 and 0, once it is dequantized. */
    const float f32[] = {1, 3, 0};
    const uint16_t f16[] = {0x3c00, 0x4200, 0}, bf16[] = {0x3f80, 0x4040, 0};
    const int16_t i16[] = {-298, -294, -300};
    const int8_t i8[] = {0, 2, -1};
    const uint8_t u8[] = {128, 136, 124};
    const uint16_t u16[] = {32768, 32772, 32766};
    const size_t sizes[] = {sizeof f32, sizeof f16, sizeof bf16, sizeof i16, sizeof i8, sizeof u8, sizeof u16};
    const inferkit_logits rows[] = {
        {.data = f32, .dtype = INFERKIT_DTYPE_F32, .scale = -1, .zero_point = 9},
        {.data = f16, .dtype = INFERKIT_DTYPE_F16, .scale = NAN},
        {.data = bf16, .dtype = INFERKIT_DTYPE_BF16, .scale = 2},
        {.data = i16, .dtype = INFERKIT_DTYPE_I16, .scale = 0.5f, .zero_point = -300},
        {.data = i8, .dtype = INFERKIT_DTYPE_I8, .zero_point = -1},
        {.data = u8, .dtype = INFERKIT_DTYPE_U8, .scale = 0.25f, .zero_point = 124},
        {.data = u16, .dtype = INFERKIT_DTYPE_U16, .scale = 0.5f, .zero_point = 32766},
    };
    inferkit_sampler *sampler = sampler_of("{\"temperature\": 0, \"logprobs\": 2}");
    for (size_t i = 0; i < COUNT(rows); i++) {
        char *odd = malloc(1 + sizes[i]);
        inferkit_logits logits = rows[i];
        logits.data = memcpy(odd + 1, logits.data, sizes[i]);
        logits.len = 3;
        const inferkit_picked picked = pick(sampler, logits);
        CHECK(argmax(logits) == 1 && picked.token == 1 && fabsf(picked.logprob + 0.169846f) < 1e-5f);
        CHECK(picked.top_len == 2 && picked.top[1].token == 0 && fabsf(picked.top[1].logprob + 2.169846f) < 1e-5f);
        free(odd);
    }
    inferkit_sampler_free(sampler);
}

static void a_mask_and_skip_nan_leave_tokens_out(void) {
    float row[33] = {9, NAN, 5};
    const uint32_t last[] = {0, 1}, all_but_first[] = {~1u, ~0u};
    CHECK(argmax((inferkit_logits){.data = row, .len = 33, .allow = last}) == 32);
    CHECK(argmax((inferkit_logits){.data = row, .len = 33, .allow = all_but_first, .skip_nan = true}) == 2);
}

static void a_sampler_keeps_to_the_vocabulary_of_its_latest_settings(void) {
    const float row[] = {1, 2, 3, 4};
    const inferkit_logits logits = inferkit_logits_of(row, COUNT(row), INFERKIT_DTYPE_F32);
    inferkit_sampling *greedy, *two, *three;
    inferkit_sampler *sampler;
    OK(inferkit_sampling_preset(INFERKIT_RUNTIME_TRANSFORMERS, &greedy));
    OK(inferkit_sampling_new(str("{}"), greedy, 2, &two));
    OK(inferkit_sampling_new(str("{}"), two, 3, &three));
    OK(inferkit_sampler_new(two, &sampler));
    CHECK(pick(sampler, logits).token == 1);
    OK(inferkit_sampler_set(sampler, three));
    CHECK(pick(sampler, logits).token == 2);
    OK(inferkit_sampler_set(sampler, greedy));
    CHECK(pick(sampler, logits).token == 2);
    inferkit_sampler_free(sampler);
    inferkit_sampling_free(greedy);
    inferkit_sampling_free(two);
    inferkit_sampling_free(three);
}

static void each_preset_has_its_runtimes_defaults(void) {
    /* On a flat row: greedy, no filter, and top-p 0.95 of top-k 40. */
    const size_t survivors[] = {1, 1000, 38};
    for (uint32_t runtime = 0; runtime < COUNT(survivors); runtime++) {
        inferkit_sampling *preset, *request;
        inferkit_sampler *sampler;
        OK(inferkit_sampling_preset(runtime, &preset));
        OK(inferkit_sampling_new(str("{\"logprobs\": 1000, \"logprob_mode\": \"filtered\"}"), preset, 1000, &request));
        inferkit_sampling_free(preset);
        OK(inferkit_sampler_new(request, &sampler));
        inferkit_sampling_free(request);
        CHECK(pick(sampler, inferkit_logits_of(FLAT, COUNT(FLAT), INFERKIT_DTYPE_F32)).top_len == survivors[runtime]);
        inferkit_sampler_free(sampler);
    }
}

static void ignored_names_outlast_their_settings(void) {
    inferkit_sampling *sampling = sampling_of("\xef\xbb\xbf{\"penalty_alpha\": 0.6, \"num_beams\": 4}\r\n");
    const char *first = inferkit_sampling_ignored(sampling, 0), *second = inferkit_sampling_ignored(sampling, 1);
    CHECK(!inferkit_sampling_ignored(sampling, 2) && !inferkit_sampling_ignored(sampling, SIZE_MAX));
    inferkit_sampling_free(sampling);
    CHECK(!strcmp(first, "num_beams") && !strcmp(second, "penalty_alpha"));
}

static void the_history_follows_observe_rewind_and_set(void) {
    const float row[] = {3, 2.5f, 2};
    const inferkit_logits logits = inferkit_logits_of(row, 3, INFERKIT_DTYPE_F32);
    const uint32_t tokens[] = {0, 1};
    inferkit_sampler *sampler = sampler_of("{\"temperature\": 0, \"presence_penalty\": 2, \"eos_token_id\": 2}");
    OK(inferkit_sampler_observe(sampler, NULL, 0, true));
    OK(inferkit_sampler_observe(sampler, tokens, 1, true));
    inferkit_picked picked = pick(sampler, logits);
    CHECK(picked.token == 0 && !picked.is_end && isnan(picked.logprob) && picked.top_len == 0);
    OK(inferkit_sampler_observe(sampler, tokens + 1, 1, false));
    picked = pick(sampler, logits);
    CHECK(picked.token == 2 && picked.is_end);
    OK(inferkit_sampler_rewind(sampler, 2));
    CHECK(pick(sampler, logits).token == 1);

    /* Only the prompt is left, and the new rule counts it. */
    inferkit_sampling *repetition = sampling_of("{\"temperature\": 0, \"repetition_penalty\": 2}");
    OK(inferkit_sampler_rewind(sampler, SIZE_MAX));
    CHECK(draw(sampler, 0) == 0);
    OK(inferkit_sampler_set(sampler, repetition));
    inferkit_sampling_free(repetition);
    CHECK(pick(sampler, logits).token == 1);
    inferkit_sampler_free(sampler);
}

static void a_draw_is_a_pick_that_is_not_observed_and_attempts_and_forks_differ(void) {
    inferkit_sampler *sampler = sampler_of("{\"seed\": 7}"), *forks[2];
    int same_attempts = 0, same_forks = 0;
    OK(inferkit_sampler_fork(sampler, 1, &forks[0]));
    OK(inferkit_sampler_fork(sampler, 1 + (UINT64_C(1) << 32), &forks[1]));
    for (uint32_t step = 0; step < 20; step++) {
        const uint32_t token = draw(sampler, 0);
        same_attempts += token == draw(sampler, 1);
        same_forks += draw(forks[0], step) == draw(forks[1], step);
        CHECK(pick(sampler, inferkit_logits_of(FLAT, COUNT(FLAT), INFERKIT_DTYPE_F32)).token == token);
    }
    CHECK(same_attempts < 3 && same_forks < 3);
    inferkit_sampler_free(sampler);
    inferkit_sampler_free(forks[0]);
    inferkit_sampler_free(forks[1]);
}

int main(void) {
    OK(inferkit_scratch_new(&scratch));
    each_type_is_read_at_any_alignment();
    a_mask_and_skip_nan_leave_tokens_out();
    a_sampler_keeps_to_the_vocabulary_of_its_latest_settings();
    each_preset_has_its_runtimes_defaults();
    ignored_names_outlast_their_settings();
    the_history_follows_observe_rewind_and_set();
    a_draw_is_a_pick_that_is_not_observed_and_attempts_and_forks_differ();
    inferkit_scratch_free(scratch);
    return 0;
}
