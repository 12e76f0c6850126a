//! llama.cpp's sampler chain, through its C API. The library is loaded at run time, so nothing else needs it.

#![allow(unsafe_code)]

use std::ffi::c_void;

use libloading::Library;

/// `llama_token_data`.
#[derive(Debug)]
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

/// A link of a chain.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    /// Keeps the best k.
    TopK(i32),
    /// Divides by a temperature.
    Temperature(f32),
    /// Keeps a nucleus.
    TopP(f32),
    /// Drops what is far below the best.
    MinP(f32),
}

/// Some links, then a seeded draw.
#[derive(Debug)]
pub struct Chain {
    library: Library,
    handle: Handle,
    apply: unsafe extern "C" fn(Handle, *mut TokenDataArray),
    candidates: Vec<TokenData>,
}

impl Chain {
    /// Builds a chain with the library whose path is in `LLAMA_CPP_LIB`, or gives `None` if that is not set.
    ///
    /// # Panics
    ///
    /// If the file does not load, or lacks a function.
    pub fn new(links: &[Link]) -> Option<Self> {
        let path = std::env::var_os("LLAMA_CPP_LIB")?;
        // SAFETY: whoever set the variable vouches that it is libllama.
        let chain = unsafe { Library::new(&path).and_then(|library| Self::build(library, links)) };
        Some(chain.unwrap_or_else(|error| panic!("LLAMA_CPP_LIB={path:?} is not a usable libllama: {error}")))
    }

    /// # Safety
    ///
    /// `library` is libllama.
    unsafe fn build(library: Library, links: &[Link]) -> Result<Self, libloading::Error> {
        // SAFETY: the types are those of llama.h, and the chain takes over each link that is added to it.
        unsafe {
            macro_rules! call {
                ($name:literal($($argument:expr => $type:ty),*) -> $result:ty) => {
                    library.get::<unsafe extern "C" fn($($type),*) -> $result>($name)?($($argument),*)
                };
            }
            let handle = call!("llama_sampler_chain_init"(ChainParams { no_perf: true } => ChainParams) -> Handle);
            for link in links.iter().map(Some).chain([None]) {
                let link = match link {
                    Some(&Link::TopK(k)) => call!("llama_sampler_init_top_k"(k => i32) -> Handle),
                    Some(&Link::Temperature(t)) => call!("llama_sampler_init_temp"(t => f32) -> Handle),
                    Some(&Link::TopP(p)) => call!("llama_sampler_init_top_p"(p => f32, 1 => usize) -> Handle),
                    Some(&Link::MinP(p)) => call!("llama_sampler_init_min_p"(p => f32, 1 => usize) -> Handle),
                    None => call!("llama_sampler_init_dist"(1 => u32) -> Handle),
                };
                call!("llama_sampler_chain_add"(handle => Handle, link => Handle) -> ());
            }
            let apply = *library.get("llama_sampler_apply")?;
            Ok(Self { library, handle, apply, candidates: Vec::new() })
        }
    }

    /// Draws a token, and gives its probability. Like `llama_sampler_sample`, this first fills the candidate array.
    pub fn sample(&mut self, row: &[f32]) -> (u32, f32) {
        self.candidates.clear();
        self.candidates.extend(row.iter().enumerate().map(|(id, &logit)| TokenData { id: id as i32, logit, p: 0.0 }));
        let mut array =
            TokenDataArray { data: self.candidates.as_mut_ptr(), size: row.len(), selected: -1, sorted: false };
        // SAFETY: the array describes `candidates`. The chain leaves it describing them, or a buffer of the chain's.
        let left = unsafe {
            (self.apply)(self.handle, &mut array);
            std::slice::from_raw_parts(array.data, array.size)
        };
        let chosen = &left[array.selected as usize];
        (chosen.id as u32, chosen.p)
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
