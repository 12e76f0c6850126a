//! TensorRT-LLM's choice of iterations to profile.

use crate::envcfg::Reader;
use crate::iterranges::IterRanges;

/// The iterations in `TLLM_PROFILE_START_STOP`, for a [`Gate`](crate::iterranges::Gate).
///
/// If that variable has no items (it is unset, empty or only commas), the older `TLLM_GPTM_PROFILE_START_STOP` is read,
/// with a warning. A value that does not parse is an error.
///
/// `A-B` includes B, as in TensorRT-LLM's C++ runtime. Its Python runtime stops before B.
///
/// ```
/// use inferkit::envcfg::Env;
/// use inferkit::presets::tensorrt_llm;
///
/// let env = Env::from_iter([("TLLM_PROFILE_START_STOP", "100-150,200")]);
/// let (profiled, _) = env.load(tensorrt_llm::profile_iterations)?;
/// assert!(profiled.starts_at(100) && profiled.stops_at(150) && profiled.contains(200));
/// # Ok::<(), inferkit::envcfg::Error>(())
/// ```
pub fn profile_iterations(env: &mut Reader<'_>) -> IterRanges {
    env.var("TLLM_PROFILE_START_STOP")
        .legacy("TLLM_GPTM_PROFILE_START_STOP")
        .doc("Iterations to profile, such as 100-150,200")
        .unset_if(|text| text.parse::<IterRanges>().is_ok_and(|ranges| ranges.is_empty()))
        .parse(str::parse)
        .unwrap_or_default()
}
