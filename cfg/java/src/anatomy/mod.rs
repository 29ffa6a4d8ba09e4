//! Notes statements, decisions and the places for probes, when the lowerer is asked to.

mod constants;
mod lambdas;
mod statements;

pub use constants::Constants;
pub use statements::inside;
