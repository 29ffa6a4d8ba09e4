//! The methods on seeded random machines, judged by checkers that share no code with them.

mod complete;
mod refusals;
mod table;
mod tours;
