//! Nothing is allocated once the buffers have grown.

use inferkit_argmax::{Logits, Sampler, Sampling, Scratch};

#[test]
fn one_easy_call_grows_the_buffers_for_any_row_of_that_length() {
    const LEN: usize = 40_001;
    let mut rng = fastrand::Rng::with_seed(1);
    let peaked: Vec<f32> = (0..LEN).map(|i| -(i as f32)).collect();
    let rows = [(0..LEN).map(|_| rng.f32()).collect(), (0..LEN).map(|i| i as f32 / 1e4).collect(), vec![1.0; LEN]];
    let masks = [vec![u32::MAX; LEN], vec![0x0f0f_0f0f; LEN], vec![1; 30]];
    let base = Sampling::default;
    let samplers = [base(), base().top_k(9000), base().top_p(0.9), base().min_p(0.1)].map(|sampling| {
        let mut sampler = Sampler::new(sampling.repetition_penalty(1.2).bias(3, 1.0)).unwrap();
        (0..500).for_each(|_| sampler.observe(rng.u32(..LEN as u32)));
        sampler
    });

    let (mut scratch, mut best) = (Scratch::default(), Vec::new());
    Sampler::new(base().temperature(0.0)).unwrap().distribution(Logits::new(&peaked), &mut scratch).unwrap();
    Logits::new(&peaked).top_k(50, &mut best).unwrap();

    let allocated = allocation_counter::measure(|| {
        for row in &rows {
            let masked = masks.each_ref().map(|mask| Logits::new(row).allow(mask).forbid(&[1, 2]));
            for logits in masked.into_iter().chain([Logits::new(row)]) {
                logits.argmax().unwrap();
                logits.top_k(50, &mut best).unwrap();
                logits.log_sum_exp().unwrap();
                for sampler in &samplers {
                    sampler.sample(logits, 0.5, &mut scratch).unwrap();
                    sampler.distribution(logits, &mut scratch).unwrap();
                }
            }
        }
    });
    assert_eq!(allocated.count_total, 0);
}
