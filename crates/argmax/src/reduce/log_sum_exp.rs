//! The logarithm of softmax's denominator: `max + ln(sum of exp(logit - max))`.

use super::argmax::argmax;
use crate::error::Error;
use crate::row::{Forbidden, Row};
use crate::simd::lanes::{BLOCK, Buffer, LANES, Vector};
use crate::simd::ln::ln;
use crate::simd::softmax::Softmax;

pub(crate) fn log_sum_exp(row: Row<'_>, forbidden: &Forbidden<'_>) -> Result<f32, Error> {
    let max = row.read(argmax(row, forbidden)?);
    if max.is_infinite() {
        return Ok(max);
    }
    let softmax = Softmax::new(max, 1.0);
    let mut total = 0.0;
    let mut add = |logits: &[Vector]| total += softmax.total_at(row.level, logits);
    let mut buffer = Buffer::new();
    row.in_parts_if_needed(forbidden, |part, _| {
        let Some(sparse) = part.sparse(32) else {
            (0..part.blocks()).for_each(|block| add(part.block(block, &mut buffer)));
            return Ok(());
        };
        let mut count = 0;
        sparse.for_each(|_, logit| {
            buffer.0.as_flattened_mut()[count] = logit;
            count = (count + 1) % BLOCK;
            if count == 0 {
                add(&buffer.0);
            }
        })?;
        buffer.0.as_flattened_mut()[count..].fill(f32::NEG_INFINITY);
        add(&buffer.0[..count.div_ceil(LANES)]);
        Ok(())
    })?;
    Ok((f64::from(max) + ln(total)) as f32)
}
