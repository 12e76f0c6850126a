// The program whose size `bench` reports. It reads a request's settings and picks a token, and uses nothing else.

#include <inferkit.h>
#include <string.h>

int main(int argc, char **argv) {
    const float row[] = {0, 30, 0};
    const char *json = argc > 1 ? argv[1] : "{}";
    inferkit_sampling *sampling;
    inferkit_sampler *sampler;
    inferkit_scratch *scratch;
    inferkit_picked picked;
    if (inferkit_sampling_new((inferkit_str){json, strlen(json)}, NULL, 3, &sampling) ||
        inferkit_sampler_new(sampling, &sampler) || inferkit_scratch_new(&scratch) ||
        inferkit_sampler_pick(sampler, &(inferkit_logits){.data = row, .len = 3}, scratch, &picked)) {
        return 1;
    }
    inferkit_scratch_free(scratch);
    inferkit_sampler_free(sampler);
    inferkit_sampling_free(sampling);
    return picked.token != 1;
}
