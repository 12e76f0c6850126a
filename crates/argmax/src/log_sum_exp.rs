//! The logarithm of softmax's denominator.

use fearless_simd::dispatch;

use crate::Error;
use crate::format::LANES;
use crate::row::{BLOCK, Buffer, Row};
use crate::weights::{Weights, ln};

impl Row<'_> {
    pub(crate) fn log_sum_exp(self, forbidden: &[u32]) -> Result<f32, Error> {
        let (_, max) = self.best(forbidden)?;
        if max.is_infinite() {
            return Ok(max);
        }
        let weights = Weights::new(max, 1.0);
        let mut total = 0.0;
        let mut add = |logits: &[f32]| total += dispatch!(self.level, simd => weights.total(simd, logits));
        let mut buffer = Buffer::new();
        self.for_each_part(forbidden, |part, _| {
            let Some(few) = part.few(32) else {
                (0..part.blocks()).for_each(|block| add(part.block(block, &mut buffer)));
                return Ok(());
            };
            let mut count = 0;
            few.for_each(|_, logit| {
                buffer.0[count] = logit;
                count = (count + 1) % BLOCK;
                if count == 0 {
                    add(&buffer.0);
                }
            })?;
            buffer.0[count..].fill(f32::NEG_INFINITY);
            add(&buffer.0[..count.next_multiple_of(LANES)]);
            Ok(())
        })?;
        Ok((f64::from(max) + ln(total)) as f32)
    }
}
