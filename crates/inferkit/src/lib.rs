#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]
#![no_std]

#[cfg(feature = "argmax")]
#[doc(inline)]
pub use inferkit_argmax as argmax;
#[cfg(feature = "envcfg")]
#[doc(inline)]
pub use inferkit_envcfg as envcfg;
#[cfg(feature = "generate")]
#[doc(inline)]
pub use inferkit_generate as generate;
#[cfg(feature = "iterranges")]
#[doc(inline)]
pub use inferkit_iterranges as iterranges;
#[cfg(feature = "retry")]
#[doc(inline)]
pub use inferkit_retry as retry;
#[cfg(feature = "strutil")]
#[doc(inline)]
pub use inferkit_strutil as strutil;
#[cfg(feature = "timer")]
#[doc(inline)]
pub use inferkit_timer as timer;
#[cfg(feature = "toolcall")]
#[doc(inline)]
pub use inferkit_toolcall as toolcall;

#[cfg(feature = "presets")]
pub mod presets;
