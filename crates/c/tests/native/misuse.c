/* Every mistake that the header names gets its status, and changes no object and no output. */

#include "check.h"

static const float ROW[] = {1, 2, 3};
static const inferkit_logits LOGITS = {.data = ROW, .len = 3};
static const inferkit_str NONE = {NULL, 0}, MISSING = {NULL, 1}, NOT_UTF8 = {"a\xff", 2}, WORD = {"word", 4};

static inferkit_sampling *sampling;
static inferkit_scratch *scratch;
static inferkit_sampler *sampler;
static inferkit_vocabulary *vocabulary;
static inferkit_reply *reply;
static inferkit_model *model;
static inferkit_generation *generation;

/* Every call that fails is given one of these, and main checks that none was written. */
static struct {
    uint32_t token;
    inferkit_picked picked;
    inferkit_delta delta;
    inferkit_sampling *sampling;
    inferkit_sampler *sampler;
    inferkit_vocabulary *vocabulary;
    inferkit_reply *reply;
    inferkit_model *model;
    inferkit_generation *generation;
    inferkit_step step;
    inferkit_str text;
} out, untouched;

static void null_is_refused_by_name(void) {
    FAILS(ARGUMENT, "logits is NULL", inferkit_argmax(NULL, &out.token));
    FAILS(ARGUMENT, "token is NULL", inferkit_argmax(&LOGITS, NULL));
    FAILS(ARGUMENT, "out is NULL", inferkit_sampling_preset(INFERKIT_RUNTIME_VLLM, NULL));
    FAILS(ARGUMENT, "json, of length 1, is NULL", inferkit_sampling_new(MISSING, NULL, 3, &out.sampling));
    FAILS(ARGUMENT, "out is NULL", inferkit_sampling_new(str("{}"), NULL, 3, NULL));
    FAILS(ARGUMENT, "out is NULL", inferkit_scratch_new(NULL));
    FAILS(ARGUMENT, "sampling is NULL", inferkit_sampler_new(NULL, &out.sampler));
    FAILS(ARGUMENT, "out is NULL", inferkit_sampler_new(sampling, NULL));
    FAILS(ARGUMENT, "sampler is NULL", inferkit_sampler_fork(NULL, 1, &out.sampler));
    FAILS(ARGUMENT, "out is NULL", inferkit_sampler_fork(sampler, 1, NULL));
    FAILS(ARGUMENT, "sampler is NULL", inferkit_sampler_set(NULL, sampling));
    FAILS(ARGUMENT, "sampling is NULL", inferkit_sampler_set(sampler, NULL));
    FAILS(ARGUMENT, "sampler is NULL", inferkit_sampler_observe(NULL, NULL, 0, true));
    FAILS(ARGUMENT, "tokens, of length 1, is NULL", inferkit_sampler_observe(sampler, NULL, 1, true));
    FAILS(ARGUMENT, "sampler is NULL", inferkit_sampler_rewind(NULL, 1));
    FAILS(ARGUMENT, "sampler is NULL", inferkit_sampler_pick(NULL, &LOGITS, scratch, &out.picked));
    FAILS(ARGUMENT, "logits is NULL", inferkit_sampler_pick(sampler, NULL, scratch, &out.picked));
    FAILS(ARGUMENT, "scratch is NULL", inferkit_sampler_pick(sampler, &LOGITS, NULL, &out.picked));
    FAILS(ARGUMENT, "out is NULL", inferkit_sampler_pick(sampler, &LOGITS, scratch, NULL));
    FAILS(ARGUMENT, "sampler is NULL", inferkit_sampler_draw(NULL, &LOGITS, 0, scratch, &out.picked));
    FAILS(ARGUMENT, "logits is NULL", inferkit_sampler_draw(sampler, NULL, 0, scratch, &out.picked));
    FAILS(ARGUMENT, "scratch is NULL", inferkit_sampler_draw(sampler, &LOGITS, 0, NULL, &out.picked));
    FAILS(ARGUMENT, "out is NULL", inferkit_sampler_draw(sampler, &LOGITS, 0, scratch, NULL));
    FAILS(ARGUMENT, "pieces, of length 1, is NULL", inferkit_vocabulary_new(NULL, NULL, 1, &out.vocabulary));
    FAILS(ARGUMENT, "pieces[0]", inferkit_vocabulary_new(&MISSING, NULL, 1, &out.vocabulary));
    FAILS(ARGUMENT, "out is NULL", inferkit_vocabulary_new(&WORD, NULL, 1, NULL));
    FAILS(ARGUMENT, "tokenizer_json, of length 1, is NULL", inferkit_vocabulary_from_json(MISSING, &out.vocabulary));
    FAILS(ARGUMENT, "out is NULL", inferkit_vocabulary_from_json(WORD, NULL));
    FAILS(ARGUMENT, "vocabulary is NULL", inferkit_reply_new(NULL, NULL, NULL, 0, 1, 0, &out.reply));
    FAILS(ARGUMENT, "stops, of length 1, is NULL", inferkit_reply_new(vocabulary, NULL, NULL, 1, 1, 0, &out.reply));
    FAILS(ARGUMENT, "stops[0]", inferkit_reply_new(vocabulary, NULL, &MISSING, 1, 1, 0, &out.reply));
    FAILS(ARGUMENT, "out is NULL", inferkit_reply_new(vocabulary, NULL, NULL, 0, 1, 0, NULL));
    FAILS(ARGUMENT, "reply is NULL", inferkit_reply_tags(NULL, NULL, 0, NONE));
    FAILS(ARGUMENT, "tags, of length 2, is NULL", inferkit_reply_tags(reply, NULL, 1, NONE));
    FAILS(ARGUMENT, "prompt, of length 1, is NULL", inferkit_reply_tags(reply, NULL, 0, MISSING));
    FAILS(ARGUMENT, "reply is NULL", inferkit_reply_push(NULL, 0, &out.delta));
    FAILS(ARGUMENT, "out is NULL", inferkit_reply_push(reply, 0, NULL));
    FAILS(ARGUMENT, "reply is NULL", inferkit_reply_finish(NULL, &out.delta));
    FAILS(ARGUMENT, "out is NULL", inferkit_reply_finish(reply, NULL));
}

static void the_whole_loop_refuses_null_by_name(void) {
    const inferkit_str request = str("{}");
    FAILS(ARGUMENT, "vocabulary is NULL", inferkit_vocabulary_bytes(NULL, 0, &out.text));
    FAILS(ARGUMENT, "out is NULL", inferkit_vocabulary_bytes(vocabulary, 0, NULL));
    FAILS(ARGUMENT, "folder, of length 1, is NULL", inferkit_model_open(MISSING, 0, NONE, &out.model));
    FAILS(ARGUMENT, "options, of length 1, is NULL", inferkit_model_open(WORD, 0, MISSING, &out.model));
    FAILS(ARGUMENT, "out is NULL", inferkit_model_open(WORD, 0, NONE, NULL));
    FAILS(ARGUMENT, "vocabulary is NULL", inferkit_model_new(NULL, NULL, 0, 0, NONE, &out.model));
    FAILS(ARGUMENT, "end_tokens, of length 1, is NULL", inferkit_model_new(vocabulary, NULL, 1, 0, NONE, &out.model));
    FAILS(ARGUMENT, "out is NULL", inferkit_model_new(vocabulary, NULL, 0, 0, NONE, NULL));
    FAILS(ARGUMENT, "model is NULL", inferkit_model_vocabulary(NULL, &out.vocabulary));
    FAILS(ARGUMENT, "out is NULL", inferkit_model_vocabulary(model, NULL));
    FAILS(ARGUMENT, "model is NULL", inferkit_generation_new(NULL, request, true, NULL, 0, &out.generation));
    FAILS(ARGUMENT, "request, of length 1", inferkit_generation_new(model, MISSING, true, NULL, 0, &out.generation));
    FAILS(ARGUMENT, "prompt, of length 1", inferkit_generation_new(model, request, true, NULL, 1, &out.generation));
    FAILS(ARGUMENT, "out is NULL", inferkit_generation_new(model, request, true, NULL, 0, NULL));
    FAILS(ARGUMENT, "generation is NULL", inferkit_generation_fork(NULL, 1, &out.generation));
    FAILS(ARGUMENT, "out is NULL", inferkit_generation_fork(generation, 1, NULL));
    FAILS(ARGUMENT, "generation is NULL", inferkit_generation_step(NULL, &LOGITS, scratch, &out.step));
    FAILS(ARGUMENT, "logits is NULL", inferkit_generation_step(generation, NULL, scratch, &out.step));
    FAILS(ARGUMENT, "scratch is NULL", inferkit_generation_step(generation, &LOGITS, NULL, &out.step));
    FAILS(ARGUMENT, "out is NULL", inferkit_generation_step(generation, &LOGITS, scratch, NULL));
    FAILS(ARGUMENT, "generation is NULL", inferkit_generation_draw(NULL, &LOGITS, 0, scratch, &out.picked));
    FAILS(ARGUMENT, "logits is NULL", inferkit_generation_draw(generation, NULL, 0, scratch, &out.picked));
    FAILS(ARGUMENT, "scratch is NULL", inferkit_generation_draw(generation, &LOGITS, 0, NULL, &out.picked));
    FAILS(ARGUMENT, "out is NULL", inferkit_generation_draw(generation, &LOGITS, 0, scratch, NULL));
    FAILS(ARGUMENT, "generation is NULL", inferkit_generation_push(NULL, 0, &out.step));
    FAILS(ARGUMENT, "out is NULL", inferkit_generation_push(generation, 0, NULL));
    FAILS(ARGUMENT, "generation is NULL", inferkit_generation_finish(NULL, &out.step));
    FAILS(ARGUMENT, "out is NULL", inferkit_generation_finish(generation, NULL));
    FAILS(ARGUMENT, "generation is NULL", inferkit_generation_settings(NULL, &out.text));
    FAILS(ARGUMENT, "out is NULL", inferkit_generation_settings(generation, NULL));
}

static void a_call_with_no_status_gives_zero_for_null(void) {
    CHECK(!inferkit_str_of(NULL).len && !inferkit_vocabulary_len(NULL) && !inferkit_sampling_ignored(NULL, 0));
    CHECK(!inferkit_generation_finished(NULL) && !inferkit_generation_finish_reason(NULL));
    CHECK(!inferkit_generation_token_count(NULL) && !inferkit_generation_reasoning_token_count(NULL));
    CHECK(!inferkit_generation_max_tokens(NULL) && !inferkit_generation_seed(NULL));
    CHECK(!inferkit_generation_is_reasoning(NULL) && !inferkit_generation_forced_token(NULL, &out.token));
    CHECK(!inferkit_generation_logprobs(NULL, 0) && !inferkit_generation_ignored(NULL, 0));
}

static void refuse_row(inferkit_status status, const char *cause, inferkit_logits logits) {
    CHECK(inferkit_argmax(&logits, &out.token) == status && strstr(inferkit_last_error(), cause));
    CHECK(inferkit_sampler_pick(sampler, &logits, scratch, &out.picked) == status);
    CHECK(inferkit_sampler_draw(sampler, &logits, 1, scratch, &out.picked) == status);
    CHECK(inferkit_generation_step(generation, &logits, scratch, &out.step) == status);
    CHECK(inferkit_generation_draw(generation, &logits, 1, scratch, &out.picked) == status);
}

static void a_bad_row_is_refused_by_every_call(void) {
    const uint32_t masks[2] = {0};
    const float scales[] = {-1, NAN, INFINITY}, not_a_number[] = {NAN, 0}, infinite[] = {0, INFINITY};
    refuse_row(INFERKIT_ERROR_ARGUMENT, "is NULL", (inferkit_logits){.len = 1});
    refuse_row(INFERKIT_ERROR_ARGUMENT, "dtype is 7", (inferkit_logits){.data = ROW, .len = 3, .dtype = 7});
    refuse_row(INFERKIT_ERROR_ARGUMENT, "entries", (inferkit_logits){.data = ROW, .len = (size_t)UINT32_MAX + 1});
    refuse_row(INFERKIT_ERROR_ARGUMENT, "entries", (inferkit_logits){.data = ROW, .len = SIZE_MAX});
    refuse_row(INFERKIT_ERROR_ARGUMENT, "not aligned",
               (inferkit_logits){.data = ROW, .len = 3, .allow = (const void *)((const char *)masks + 1)});
    for (size_t i = 0; i < COUNT(scales); i++) {
        refuse_row(INFERKIT_ERROR_ARGUMENT, "scale",
                   (inferkit_logits){.data = ROW, .len = 3, .dtype = INFERKIT_DTYPE_I8, .scale = scales[i]});
    }
    refuse_row(INFERKIT_ERROR_NO_TOKEN, "no token", (inferkit_logits){0});
    refuse_row(INFERKIT_ERROR_NO_TOKEN, "no token", (inferkit_logits){.data = ROW, .len = 3, .allow = masks});
    refuse_row(INFERKIT_ERROR_LOGIT, "NaN", (inferkit_logits){.data = not_a_number, .len = 2});
    const inferkit_logits logits = {.data = infinite, .len = 2};
    FAILS(LOGIT, "+inf", inferkit_sampler_pick(sampler, &logits, scratch, &out.picked));
}

static void an_unknown_constant_or_an_impossible_length_is_refused(void) {
    const uint8_t kind = 5;
    const uint32_t token = 0;
    FAILS(ARGUMENT, "runtime is 3", inferkit_sampling_preset(3, &out.sampling));
    FAILS(ARGUMENT, "runtime is 3", inferkit_model_open(WORD, 3, NONE, &out.model));
    FAILS(ARGUMENT, "runtime is 3", inferkit_model_new(vocabulary, NULL, 0, 3, NONE, &out.model));
    FAILS(ARGUMENT, "kind is 5", inferkit_vocabulary_new(&WORD, &kind, 1, &out.vocabulary));
    FAILS(ARGUMENT, "flags is 4", inferkit_reply_new(vocabulary, NULL, NULL, 0, 1, 4, &out.reply));
    FAILS(ARGUMENT, "larger than memory", inferkit_sampler_observe(sampler, &token, SIZE_MAX / 4 + 2, false));
    FAILS(ARGUMENT, "larger than memory", inferkit_reply_tags(reply, &WORD, SIZE_MAX / 2 + 1, NONE));
    FAILS(ARGUMENT, "larger than memory", inferkit_sampling_new((inferkit_str){"", SIZE_MAX}, NULL, 3, &out.sampling));
}

static void text_that_is_not_utf8_is_refused(void) {
    const inferkit_str pair[] = {WORD, NOT_UTF8};
    FAILS(ARGUMENT, "json is not UTF-8, from byte 1", inferkit_sampling_new(NOT_UTF8, NULL, 3, &out.sampling));
    FAILS(ARGUMENT, "UTF-8", inferkit_vocabulary_from_json(NOT_UTF8, &out.vocabulary));
    for (uint8_t kind = INFERKIT_PIECE_SPECIAL; kind <= INFERKIT_PIECE_ADDED; kind++) {
        FAILS(ARGUMENT, "UTF-8", inferkit_vocabulary_new(&NOT_UTF8, &kind, 1, &out.vocabulary));
    }
    FAILS(ARGUMENT, "stops[1]: the stop is not UTF-8", inferkit_reply_new(vocabulary, NULL, pair, 2, 1, 0, &out.reply));
    FAILS(ARGUMENT, "tags[1]: the tag is not UTF-8", inferkit_reply_tags(reply, pair, 1, NONE));
    FAILS(ARGUMENT, "prompt is not UTF-8", inferkit_reply_tags(reply, NULL, 0, NOT_UTF8));
}

static void a_bad_request_or_file_is_a_bad_setting(void) {
    const char *requests[][2] = {
        {"", "not JSON"},
        {"{\"top_p\": 0.5", "not JSON"},
        {"{} {}", "not JSON"},
        {"[]", "object"},
        {"{\"top_k\": \"a\\u0000b\"}", "top_k"},
        {"{\"top_p\": 1.5}", "top_p"},
        {"{\"logit_bias\": {\"3\": 1}}", "logit_bias"},
    };
    const inferkit_str pair[] = {NONE, WORD};
    for (size_t i = 0; i < COUNT(requests); i++) {
        FAILS(SETTING, requests[i][1], inferkit_sampling_new(str(requests[i][0]), sampling, 3, &out.sampling));
    }
    FAILS(SETTING, "JSON", inferkit_vocabulary_from_json(WORD, &out.vocabulary));
    FAILS(SETTING, "empty", inferkit_reply_new(vocabulary, NULL, &NONE, 1, 1, 0, &out.reply));
    FAILS(SETTING, "empty", inferkit_reply_tags(reply, pair, 1, NONE));
}

static void a_bad_option_or_folder_is_named(void) {
    const char *options[][2] = {
        {"{", "not a JSON object"},
        {"[]", "not a JSON object"},
        {"{\"contxt\": null}", "\"contxt\" is not an option"},
        {"{\"context\": -1}", "context must be"},
        {"{\"context\": \"9\"}", "context must be"},
        {"{\"chat_template\": []}", "chat_template must be"},
        {"{\"reasoning\": [\"<think>\"]}", "reasoning must be"},
        {"{\"calls\": \"qwen\"}", "hermes"},
        {"{\"defaults\": \"{}\"}", "defaults must be"},
        {"{\"defaults\": {\"top_p\": 2}}", "top_p"},
    };
    for (size_t i = 0; i < COUNT(options); i++) {
        const inferkit_str json = str(options[i][0]);
        FAILS(SETTING, options[i][1], inferkit_model_new(vocabulary, NULL, 0, INFERKIT_RUNTIME_VLLM, json, &out.model));
    }
    FAILS(SETTING, "word/tokenizer.json", inferkit_model_open(WORD, INFERKIT_RUNTIME_VLLM, NONE, &out.model));
}

static void a_bad_request_names_its_field_until_the_next_failure(void) {
    const char *requests[][2] = {
        {"{\"repeat_penalty\": 0}", "repeat_penalty"}, {"{\"bad_words\": [\"a\"]}", "bad_words"}, {"{", ""},
        {"{\"stop\": 1}", "stop"},
    };
    const uint32_t full[9] = {0};
    FAILS(SETTING, "context", inferkit_generation_new(model, str("{}"), false, full, COUNT(full), &out.generation));
    CHECK(!strcmp(inferkit_last_error_field(), "prompt"));
    for (size_t i = 0; i < COUNT(requests); i++) {
        const char *field = requests[i][1];
        FAILS(SETTING, field, inferkit_generation_new(model, str(requests[i][0]), true, NULL, 0, &out.generation));
        CHECK(!strcmp(inferkit_last_error_field(), field));
    }
    FAILS(ARGUMENT, "UTF-8", inferkit_generation_new(model, NOT_UTF8, true, NULL, 0, &out.generation));
    CHECK(!strcmp(inferkit_last_error_field(), ""));
}

static void the_objects_are_as_new_and_tags_come_too_late_after_a_push(void) {
    inferkit_picked picked;
    inferkit_delta delta;
    OK(inferkit_sampler_pick(sampler, &LOGITS, scratch, &picked));
    /* Had a failed pick observed the best token, its penalty would change this. */
    CHECK(picked.token == 2);
    CHECK(!inferkit_generation_token_count(generation) && !inferkit_generation_finished(generation));
    OK(inferkit_reply_tags(reply, NULL, 0, NONE));
    OK(inferkit_reply_push(reply, 0, &delta));
    CHECK(is(delta.text, "word") && delta.tokens_end == 1 && delta.finish == INFERKIT_FINISH_NONE);
    FAILS(ARGUMENT, "before the first push", inferkit_reply_tags(reply, NULL, 0, NONE));
}

int main(void) {
    CHECK(!strcmp(inferkit_last_error(), ""));
    sampling = sampling_of("{\"temperature\": 0, \"presence_penalty\": 2}");
    OK(inferkit_scratch_new(&scratch));
    OK(inferkit_sampler_new(sampling, &sampler));
    OK(inferkit_vocabulary_new(&WORD, NULL, 1, &vocabulary));
    OK(inferkit_reply_new(vocabulary, NULL, NULL, 0, SIZE_MAX, 0, &reply));
    OK(inferkit_model_new(vocabulary, NULL, 0, INFERKIT_RUNTIME_VLLM, str("{\"context\": 9}"), &model));
    OK(inferkit_generation_new(model, str("{}"), true, NULL, 0, &generation));
    memset(&out, 0xa5, sizeof out);
    memset(&untouched, 0xa5, sizeof untouched);

    null_is_refused_by_name();
    the_whole_loop_refuses_null_by_name();
    a_call_with_no_status_gives_zero_for_null();
    a_bad_row_is_refused_by_every_call();
    an_unknown_constant_or_an_impossible_length_is_refused();
    text_that_is_not_utf8_is_refused();
    a_bad_request_or_file_is_a_bad_setting();
    a_bad_option_or_folder_is_named();
    a_bad_request_names_its_field_until_the_next_failure();
    CHECK(!memcmp(&out, &untouched, sizeof out));
    the_objects_are_as_new_and_tags_come_too_late_after_a_push();

    for (int round = 0; round < 2; round++) {
        inferkit_sampling_free(sampling), sampling = NULL;
        inferkit_scratch_free(scratch), scratch = NULL;
        inferkit_sampler_free(sampler), sampler = NULL;
        inferkit_vocabulary_free(vocabulary), vocabulary = NULL;
        inferkit_reply_free(reply), reply = NULL;
        inferkit_model_free(model), model = NULL;
        inferkit_generation_free(generation), generation = NULL;
    }
    return 0;
}
