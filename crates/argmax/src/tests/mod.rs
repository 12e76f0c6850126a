//! Property tests against plain loops. They are inside the crate so that they can choose the instruction set.

mod cases;
mod kernels;
mod model;
mod reductions;
mod sampling;
