//! What library types and methods do to threads and shared objects.
//!
//! The built-in tables in `tables/` and the `[library]` section of `threadchart.toml` have one
//! format, which `docs/library-table.md` describes.

mod config;
mod firmware;
mod library;
mod load;
mod script;
mod syntax;

pub use config::{EntryPoint, EntryRole, Kind, LibraryConfig, TableError};
pub use firmware::mentions_firmware;
pub use library::{Builtins, Library, LibraryType, LibraryTypeId, Method, ScriptId};
pub use script::{Carries, Modifiers, Script, Step, Value, Verb};
