//! Files, classes, members and written types.

mod class;
mod constructor;
mod enumeration;
mod file;
mod initializer;
mod method;
mod modifiers;
mod record;
mod test_methods;
mod types;

pub use constructor::constructor_call_keyword;
pub use types::path_of;
