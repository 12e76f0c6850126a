/* Writes the logits after a prompt to stdout, as llama-server computes them with `-t 1 -fa off`: row MODEL TOKEN... */
#include <llama.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    llama_token prompt[512];
    int len = argc - 2;
    if (len < 1 || len > 512) return 2;
    for (int i = 0; i < len; i++) prompt[i] = atoi(argv[i + 2]);

    ggml_backend_load_all();
    struct llama_model *model = llama_model_load_from_file(argv[1], llama_model_default_params());
    struct llama_context_params params = llama_context_default_params();
    params.n_threads = params.n_threads_batch = 1;
    params.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
    struct llama_context *context = model ? llama_init_from_model(model, params) : NULL;
    if (!context || llama_decode(context, llama_batch_get_one(prompt, len))) return 1;

    size_t count = llama_vocab_n_tokens(llama_model_get_vocab(model));
    return fwrite(llama_get_logits_ith(context, -1), sizeof(float), count, stdout) != count;
}
