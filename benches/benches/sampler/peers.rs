//! The other samplers. Each is added to a line if it is installed and can do that line's work.

use inferkit_benches::chain::{Link, sampling};
use inferkit_benches::heap::HeapSampler;
use inferkit_benches::llama::Chain;
use inferkit_benches::recording::Recording;
use inferkit_benches::timing::Comparison;

use crate::check;

pub(crate) fn add<'a>(comparison: &mut Comparison<'a>, work: &str, links: &'a [Link], recording: &'a Recording) {
    llama(comparison, work, links, recording);
    heap(comparison, work, links, recording);
    #[cfg(feature = "candle")]
    candle(comparison, work, links, recording);
    #[cfg(feature = "rten")]
    rten(comparison, work, links, recording);
}

pub(crate) fn llama<'a>(comparison: &mut Comparison<'a>, work: &str, links: &'a [Link], recording: &'a Recording) {
    let Some(mut chain) = Chain::new(links, &recording.history) else { return };
    // Under XTC it reports the probability in the outcome that it took, and `distribution` that in the mixture of both.
    // Its greedy draw reports none.
    let comparable = !links.iter().any(|link| matches!(link, Link::Xtc(_) | Link::Temperature(0.0)));
    check::peer(&format!("llama.cpp, at {work},"), recording.sampler(sampling(links)), &recording.rows, |row| {
        let (token, probability) = chain.sample(row);
        (token, comparable.then_some(probability))
    });
    comparison.add(work, "llama.cpp", move |clock| {
        let mut chain = Chain::new(links, &recording.history).unwrap();
        clock.fresh(&recording.rows, |row| chain.sample(row));
    });
}

fn heap<'a>(comparison: &mut Comparison<'a>, work: &str, links: &'a [Link], recording: &'a Recording) {
    let Some(mut first) = HeapSampler::new(links) else { return };
    check::peer(&format!("the heap, at {work},"), recording.sampler(sampling(links)), &recording.rows, |row| {
        let (token, probability) = first.sample(row);
        (token, Some(probability))
    });
    comparison.add(work, "top-k heap", move |clock| {
        let mut sampler = HeapSampler::new(links).unwrap();
        clock.fresh(&recording.rows, |row| sampler.sample(row));
    });
}

#[cfg(feature = "candle")]
fn candle<'a>(comparison: &mut Comparison<'a>, work: &str, links: &'a [Link], recording: &'a Recording) {
    use inferkit_benches::candle::{processor, tensor};

    let Some(mut first) = processor(links) else { return };
    // After top-k, its top-p is still a share of the whole row's mass, so it keeps more than the others do.
    let has_top_k = links.iter().any(|link| matches!(link, Link::TopK(_)));
    let sampler = recording.sampler(if has_top_k { sampling(links).top_p(1.0) } else { sampling(links) });
    let draw = |row: &[f32]| (first.sample(&tensor(row)).unwrap(), None);
    check::peer(&format!("candle, at {work},"), sampler, &recording.rows, draw);
    comparison.add(work, "candle", move |clock| {
        let mut processor = processor(links).unwrap();
        clock.each_row(&recording.rows, |clock, _, row| {
            let tensor = tensor(row);
            clock.time(|| processor.sample(&tensor).unwrap());
        });
    });
}

#[cfg(feature = "rten")]
fn rten<'a>(comparison: &mut Comparison<'a>, work: &str, links: &'a [Link], recording: &'a Recording) {
    use inferkit_benches::rten::Generator;

    let Some(first) = Generator::new(links) else { return };
    let draw = |row: &[f32]| (first.sample(row), None);
    check::peer(&format!("rten-generate, at {work},"), recording.sampler(sampling(links)), &recording.rows, draw);
    comparison.add(work, "rten-generate", move |clock| {
        let generator = Generator::new(links).unwrap();
        clock.fresh(&recording.rows, |row| generator.sample(row));
    });
}
