//! What each runtime does with a request, beyond its defaults. A preset such as `Sampling::llama_cpp` carries these.

use alloc::vec::Vec;

use super::modes::Rules;
use super::values::{Settings, Values};

impl Rules {
    /// Brings into range the values that the runtime accepts out of it. NaN stays NaN.
    pub(super) fn ranged(self, mut values: Values) -> Values {
        match self {
            Self::LlamaCpp => {
                let Values { top_p, min_p, typical_p, xtc_probability, xtc_threshold, .. } = &mut values;
                for p in [top_p, min_p, typical_p, xtc_probability, xtc_threshold].into_iter().flatten() {
                    *p = p.clamp(0.0, 1.0);
                }
                for value in [&mut values.temperature, &mut values.top_n_sigma].into_iter().flatten() {
                    *value = value.clamp(0.0, f32::INFINITY);
                }
                values.dry_base = values.dry_base.map(|base| if base < 1.0 { 1.75 } else { base });
            }
            Self::Vllm => values.temperature = values.temperature.map(|t| if t > 0.0 { t.max(0.01) } else { t }),
            Self::Transformers => {}
        }
        values
    }

    /// Applies the other rules. `ignored` are the end tokens that `ignore_eos` has turned off.
    pub(super) fn apply(self, settings: &mut Settings, ignored: Vec<u32>) {
        if self == Self::LlamaCpp {
            settings.penalises_prompt = true;
            settings.bans.extend(ignored.into_iter().map(|token| Vec::from([token])));
        } else {
            settings.ignored_end_tokens = ignored;
        }
        if self == Self::Vllm {
            settings.bans_skip_prompt = true;
            for (_, bias) in settings.biases.iter_mut().filter(|(_, bias)| bias.is_finite()) {
                *bias = bias.clamp(-100.0, 100.0);
            }
        }
    }
}
