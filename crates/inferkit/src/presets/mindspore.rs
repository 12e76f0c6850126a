//! MindSpore's two option lists.

use crate::envcfg::{Options, Reader};

/// `MS_DEV_RUNTIME_CONF` and `MS_ALLOC_CONF`.
///
/// Read a switch with [`Options::value`] as a `bool`, which gives `None` where it is absent. It also accepts `1`, `off`
/// and the like, and removes quotes. MindSpore knows only `True`, `true`, `False` and `false`, without quotes.
///
/// In a size such as `vmm_align_size:2MB`, MindSpore means 2^20 by `MB`, as `strutil::ByteSize::parse_binary` does.
/// To read once and again after a reset, as MindSpore does, keep this in a [`Cached`](crate::envcfg::Cached).
///
/// ```
/// use inferkit::envcfg::Env;
/// use inferkit::presets::mindspore;
///
/// let env = Env::from_iter([("MS_ALLOC_CONF", "enable_vmm:True,vmm_align_size:2MB")]);
/// let (config, _) = env.load(mindspore::Config::read)?;
/// assert_eq!(config.alloc.value("enable_vmm")?, Some(true));
/// assert_eq!(config.alloc.get("vmm_align_size"), Some("2MB"));
/// assert_eq!(config.runtime.value::<bool>("inline")?, None);
/// # Ok::<(), inferkit::envcfg::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// `MS_DEV_RUNTIME_CONF`, such as `inline:false,pipeline:false`.
    pub runtime: Options,
    /// `MS_ALLOC_CONF`, such as `enable_vmm:True,vmm_align_size:2MB`.
    pub alloc: Options,
}

impl Config {
    /// Reads both variables. One that is unset is an empty list, and an item that is not `key:value` is a warning.
    pub fn read(env: &mut Reader<'_>) -> Self {
        let mut list = |name: &str, doc: &str| env.var(name).doc(doc).get().unwrap_or_default();
        Self {
            runtime: list("MS_DEV_RUNTIME_CONF", "Runtime options, such as inline:false,pipeline:false"),
            alloc: list("MS_ALLOC_CONF", "Allocator options, such as enable_vmm:True,vmm_align_size:2MB"),
        }
    }
}
