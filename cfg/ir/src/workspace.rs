//! All the files of one run, and the packages that they belong to.

use crate::{
    FileIr, Function, FunctionId, IndexVec, Instruction, InstructionId, Language, LineIndex, Name,
    Position, ScopeKind, ids,
};
use std::path::PathBuf;
use std::sync::OnceLock;

ids!(pub FileId, pub PackageId);

#[derive(Debug, Default)]
pub struct Workspace {
    /// Sorted by path, so that ids are the same on every run.
    pub files: IndexVec<FileId, SourceFile>,
    pub packages: IndexVec<PackageId, Package>,
    pub consulted: crate::Consulted,
}

#[derive(Debug)]
pub struct SourceFile {
    /// Absolute, without `.` or `..`.
    pub path: PathBuf,
    /// The path that output shows.
    pub shown_path: String,
    pub language: Language,
    pub package: PackageId,
    /// Under one of the paths that the user gave; other files are read for linking only.
    pub in_scope: bool,
    /// In a folder of tests or benchmarks, such as `src/test` or `tests`.
    pub in_tests: bool,
    pub text: String,
    pub ir: FileIr,
    /// Filled by [`Self::position`].
    pub lines: OnceLock<LineIndex>,
}

/// A Cargo package; a Maven, Gradle or JPMS module; or the files that belong to none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Package {
    pub name: String,
    /// Rust's crate roots. Empty for files with no package: there, each file that no other declares
    /// as a module is a crate.
    pub crates: Vec<CrateRoot>,
    /// The packages of this workspace that it depends on, under the names that its code uses. Java
    /// looks for a class in its own package first, then in these, then in any.
    pub dependencies: Vec<(Name, PackageId)>,
    /// Other dependencies that the manifest renames: the name in code, and the crate's own name.
    pub renamed: Vec<(Name, Name)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CrateRoot {
    /// With `_` for `-`.
    pub name: Name,
    pub file: FileId,
    pub kind: CrateKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrateKind {
    Library,
    /// A binary or a build script.
    Program,
    Example,
    /// An integration test or a benchmark.
    Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionRef {
    pub file: FileId,
    pub function: FunctionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstructionRef {
    pub function: FunctionRef,
    pub instruction: InstructionId,
}

/// A point in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: FileId,
    pub offset: u32,
}

impl SourceFile {
    pub fn position(&self, offset: u32) -> Position {
        self.lines
            .get_or_init(|| LineIndex::new(&self.text))
            .position(&self.text, offset)
    }
}

impl Workspace {
    pub fn function(&self, at: FunctionRef) -> &Function {
        &self.files[at.file].ir.functions[at.function]
    }

    pub fn instruction(&self, at: InstructionRef) -> &Instruction {
        &self.function(at.function).body.instructions[at.instruction]
    }

    pub fn location(&self, at: InstructionRef) -> Location {
        Location {
            file: at.function.file,
            offset: self.instruction(at).at,
        }
    }

    /// Where the function is entered.
    pub fn entry(&self, at: FunctionRef) -> Location {
        Location {
            file: at.file,
            offset: self.function(at).name_span.start,
        }
    }

    /// The last character of the function.
    pub fn exit(&self, at: FunctionRef) -> Location {
        let last = self.function(at).span.end.saturating_sub(1) as usize;
        let offset = self.files[at.file].text.floor_char_boundary(last) as u32;
        Location {
            file: at.file,
            offset,
        }
    }

    /// `file:line`.
    pub fn describe(&self, at: Location) -> String {
        let file = &self.files[at.file];
        format!("{}:{}", file.shown_path, file.position(at.offset).line)
    }

    /// The function as people would say it: `Relay.run`, `Service::create`, `main`. A closure or an
    /// anonymous class's method is "closure in" or "run in" the named function around it.
    pub fn function_name(&self, at: FunctionRef) -> String {
        let file = &self.files[at.file];
        let is_named = |function: &Function| {
            let owner = file.ir.owner_name(function);
            function.enclosing.is_none() || !function.name.is_empty() && owner.is_some()
        };
        let function = self.function(at);
        let mut named = function;
        while let Some(outer) = named.enclosing.filter(|_| !is_named(named)) {
            named = &file.ir.functions[outer];
        }
        let separator = match file.language {
            Language::Java => ".",
            Language::Rust => "::",
        };
        let own = if named.name.is_empty() {
            "initializer"
        } else {
            named.name.as_str()
        };
        let qualified = match file.ir.owner_name(named) {
            Some(owner) => format!("{owner}{separator}{own}"),
            None => own.to_owned(),
        };
        match (is_named(function), function.name.as_str()) {
            (true, _) => qualified,
            (false, "") => format!("closure in {qualified}"),
            (false, name) => format!("{name} in {qualified}"),
        }
    }
}

impl FileIr {
    /// The name of the type or impl subject that the function is a member of.
    pub fn owner_name(&self, function: &Function) -> Option<Name> {
        match self.scopes[function.scope].kind {
            ScopeKind::Type(owner) => Some(self.types[owner].name).filter(|name| !name.is_empty()),
            ScopeKind::Impl(owner) => {
                let mut subject = &self.type_refs[self.impls[owner].subject];
                while let crate::TypeRef::Reference(inner) = subject {
                    subject = &self.type_refs[*inner];
                }
                match subject {
                    crate::TypeRef::Named { path, .. } => path.last().copied(),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
