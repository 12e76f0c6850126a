//! llama.cpp's sampler chain, through its C API. The library is loaded at run time, so nothing else needs it.

#![allow(unsafe_code)]

use std::env;
use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::Once;

use libloading::Library;

use crate::chain::Link;

/// `llama_token_data`.
#[derive(Debug, Default)]
#[repr(C)]
struct TokenData {
    id: i32,
    logit: f32,
    p: f32,
}

/// `llama_token_data_array`.
#[repr(C)]
struct TokenDataArray {
    data: *mut TokenData,
    size: usize,
    selected: i64,
    sorted: bool,
}

/// `llama_sampler_chain_params`.
#[repr(C)]
struct ChainParams {
    no_perf: bool,
}

type Handle = *mut c_void;

/// Some links, then a seeded draw.
#[derive(Debug)]
pub struct Chain {
    library: Library,
    handle: Handle,
    apply: unsafe extern "C" fn(Handle, *mut TokenDataArray),
    accept: unsafe extern "C" fn(Handle, i32),
    candidates: Vec<TokenData>,
}

impl Chain {
    /// Builds a chain with the library whose path is in `LLAMA_CPP_LIB`, and shows it `history`. If that variable
    /// is not set, it gives `None`, and says so the first time.
    ///
    /// # Panics
    ///
    /// If the file does not load, or lacks a function. Also if the variable is not set in CI on Linux.
    pub fn new(links: &[Link], history: &[u32]) -> Option<Self> {
        static SKIPPED: Once = Once::new();
        let Some(path) = env::var_os("LLAMA_CPP_LIB") else {
            // CI installs llama.cpp only on Linux.
            assert!(!cfg!(target_os = "linux") || env::var_os("CI").is_none(), "CI is set, but LLAMA_CPP_LIB is not");
            SKIPPED.call_once(|| eprintln!("SKIPPED the comparison with llama.cpp, since LLAMA_CPP_LIB is not set"));
            return None;
        };
        // SAFETY: whoever set the variable vouches that it is the libllama that `build` needs.
        let chain = unsafe { Library::new(&path).and_then(|library| Self::build(library, links)) };
        let mut chain =
            chain.unwrap_or_else(|error| panic!("LLAMA_CPP_LIB={path:?} is not a usable libllama: {error}"));
        history.iter().for_each(|&token| chain.accept(token));
        Some(chain)
    }

    /// # Safety
    ///
    /// `library` is libllama, build 9222. Later builds change the arguments of the penalties and DRY, but not their names.
    unsafe fn build(library: Library, links: &[Link]) -> Result<Self, libloading::Error> {
        // SAFETY: the types are those of llama.h, and the chain takes over each link that is added to it.
        unsafe {
            macro_rules! call {
                ($name:literal($($argument:expr => $type:ty),* $(,)?) -> $result:ty) => {
                    library.get::<unsafe extern "C" fn($($type),*) -> $result>($name)?($($argument),*)
                };
            }
            let handle = call!("llama_sampler_chain_init"(ChainParams { no_perf: true } => ChainParams) -> Handle);
            let add = *library.get::<unsafe extern "C" fn(Handle, Handle)>("llama_sampler_chain_add")?;
            for &link in links {
                let link = match link {
                    // These would change nothing, and cost llama.cpp a pass over the row. At 0 the draw is greedy.
                    Link::Temperature(0.0 | 1.0) => continue,
                    Link::Repetition(penalty, window) => call!("llama_sampler_init_penalties"(
                        window.into() => i32, penalty => f32, 0.0 => f32, 0.0 => f32,
                    ) -> Handle),
                    // It needs a vocabulary only to look up sequence breakers.
                    Link::Dry(multiplier, window) => call!("llama_sampler_init_dry"(
                        null() => *const c_void, window.into() => i32, multiplier => f32, 1.75 => f32, 2 => i32,
                        window.into() => i32, null() => *const *const c_char, 0 => usize,
                    ) -> Handle),
                    Link::Temperature(t) => call!("llama_sampler_init_temp"(t => f32) -> Handle),
                    Link::TopNSigma(n) => call!("llama_sampler_init_top_n_sigma"(n => f32) -> Handle),
                    Link::TopK(k) => call!("llama_sampler_init_top_k"(k.into() => i32) -> Handle),
                    Link::Typical(p) => call!("llama_sampler_init_typical"(p => f32, 1 => usize) -> Handle),
                    Link::TopP(p) => call!("llama_sampler_init_top_p"(p => f32, 1 => usize) -> Handle),
                    Link::MinP(p) => call!("llama_sampler_init_min_p"(p => f32, 1 => usize) -> Handle),
                    Link::Xtc(p) => {
                        call!("llama_sampler_init_xtc"(p => f32, 0.1 => f32, 1 => usize, 1 => u32) -> Handle)
                    }
                };
                add(handle, link);
            }
            let draw = if links.iter().any(|link| matches!(link, Link::Temperature(0.0))) {
                call!("llama_sampler_init_greedy"() -> Handle)
            } else {
                call!("llama_sampler_init_dist"(1 => u32) -> Handle)
            };
            add(handle, draw);
            let (apply, accept) = (*library.get("llama_sampler_apply")?, *library.get("llama_sampler_accept")?);
            Ok(Self { library, handle, apply, accept, candidates: Vec::new() })
        }
    }

    /// Draws a token, and gives its probability. This takes the steps of `llama_sampler_sample`, which itself needs a
    /// model: it fills the candidate array, applies the chain, and accepts the token.
    pub fn sample(&mut self, row: &[f32]) -> (u32, f32) {
        self.candidates.resize_with(row.len(), TokenData::default);
        for (id, (candidate, &logit)) in self.candidates.iter_mut().zip(row).enumerate() {
            // SAFETY: each pointer is to a field of a live candidate. The writes are volatile so that they stay three
            // scalar stores, as they are in libllama.
            unsafe {
                (&raw mut candidate.id).write_volatile(id as i32);
                (&raw mut candidate.logit).write_volatile(logit);
                (&raw mut candidate.p).write_volatile(0.0);
            }
        }
        let mut array =
            TokenDataArray { data: self.candidates.as_mut_ptr(), size: row.len(), selected: -1, sorted: false };
        // SAFETY: the array describes `candidates`. The chain leaves it describing them, or a buffer of the chain's.
        let left = unsafe {
            (self.apply)(self.handle, &mut array);
            std::slice::from_raw_parts(array.data, array.size)
        };
        let TokenData { id, p, .. } = left[array.selected as usize];
        self.accept(id as u32);
        (id as u32, p)
    }

    fn accept(&mut self, token: u32) {
        // SAFETY: the handle is a live chain.
        unsafe { (self.accept)(self.handle, token as i32) }
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: the type is that of llama.h, and the handle is not used again.
        unsafe {
            if let Ok(free) = self.library.get::<unsafe extern "C" fn(Handle)>("llama_sampler_free") {
                free(self.handle);
            }
        }
    }
}
