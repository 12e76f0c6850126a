//! Real rows of logits, and rows made from them.

use half::{bf16, f16};

/// The length of a recorded row.
pub const VOCAB: usize = 49_152;

/// The length of a joined row: XLM-RoBERTa's vocabulary, which ends in the middle of a vector.
pub const LARGE: usize = 250_002;

/// The twelve recorded rows.
pub fn recorded() -> Vec<Vec<f32>> {
    let (entries, _) = include_bytes!("../data/smollm2.f32").as_chunks::<4>();
    entries.chunks(VOCAB).map(|row| row.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()).collect()
}

/// `count` rows of `len` entries: recorded ones, joined end to end if `len` is longer.
///
/// The pieces are shifted to one maximum, since otherwise the highest would leave the others no weight.
pub fn real(len: usize, count: usize) -> Vec<Vec<f32>> {
    let recorded = recorded();
    let max = |row: &[f32]| row.iter().copied().fold(f32::MIN, f32::max);
    let join = |first: usize| {
        let top = max(&recorded[first % recorded.len()]);
        let pieces = recorded.iter().cycle().skip(first).flat_map(|piece| {
            let shift = top - max(piece);
            piece.iter().map(move |logit| logit + shift)
        });
        pieces.take(len).collect()
    };
    (0..count).map(join).collect()
}

/// A type that a recorded row can be converted to. The integers cover the recorded range, -25 to 46.
pub trait Entry: inferkit::argmax::Logit + PartialOrd {
    /// The type's name.
    const NAME: &str;

    /// The nearest entry to a logit.
    fn from_logit(logit: f32) -> Self;
}

macro_rules! entry {
    ($($type:ident: $convert:expr),*) => {$(
        impl Entry for $type {
            const NAME: &str = stringify!($type);

            fn from_logit(logit: f32) -> Self {
                $convert(logit)
            }
        }
    )*};
}

entry!(
    f32: |logit: f32| logit,
    f16: f16::from_f32,
    bf16: bf16::from_f32,
    i16: |logit: f32| (logit * 512.0).round() as i16,
    i8: |logit: f32| (logit * 2.5).round() as i8,
    u8: |logit: f32| (logit * 2.5 + 128.0).round() as u8
);

/// `rows` in another type.
pub fn convert<T: Entry>(rows: &[Vec<f32>]) -> Vec<Vec<T>> {
    rows.iter().map(|row| row.iter().copied().map(T::from_logit).collect()).collect()
}

/// `count` different tokens below `len`, at random.
pub fn tokens(len: usize, count: usize) -> Vec<u32> {
    let mut tokens: Vec<u32> = (0..len as u32).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut tokens);
    tokens.truncate(count);
    tokens
}

/// A grammar mask that allows `count` tokens below `len`, at random.
pub fn mask(len: usize, count: usize) -> Vec<u32> {
    let mut mask = vec![0; len.div_ceil(32)];
    tokens(len, count).into_iter().for_each(|token| mask[token as usize / 32] |= 1 << (token % 32));
    mask
}
