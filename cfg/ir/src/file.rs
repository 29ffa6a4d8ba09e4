//! What one file declares.

use crate::{Body, Generic, IndexVec, Name, Span, TypeRefId, TypeRefs, ids};

ids!(pub ScopeId, pub TypeDeclId, pub ImplId, pub FunctionId, pub TextId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Java,
    Rust,
}

impl Language {
    /// Whether values end with their owner, so that a channel closes when its last sender or
    /// receiver does.
    pub fn drops_values(self) -> bool {
        self == Self::Rust
    }

    /// Whether the other threads end when `main` returns.
    pub fn ends_with_main(self) -> bool {
        self == Self::Rust
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileIr {
    /// The segments of Java's `package` line.
    pub package: Vec<Name>,
    /// Scope 0 is the file. A scope comes after its parent.
    pub scopes: IndexVec<ScopeId, Scope>,
    pub types: IndexVec<TypeDeclId, TypeDecl>,
    pub impls: IndexVec<ImplId, Impl>,
    /// A function comes after the function that encloses it.
    pub functions: IndexVec<FunctionId, Function>,
    /// Rust's `static` and `const` items. Java's are fields.
    pub statics: Vec<Static>,
    pub aliases: Vec<Alias>,
    /// Rust's `mod name;` lines.
    pub module_files: Vec<ModuleFile>,
    pub type_refs: TypeRefs,
    /// String literals, without their quotes.
    pub texts: IndexVec<TextId, Span>,
    pub gaps: Vec<SyntaxGap>,
    /// Statements, arms and expressions left out because their `cfg` is switched off.
    pub switched_off: Vec<Span>,
    /// The invocations that were neither expanded nor read as code.
    pub unread_macros: Vec<Span>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// `public` (said or implied), a plain `pub`, or a member of a trait or of a trait's impl.
        const PUBLIC = 1;
        const PRIVATE = 1 << 1;
        const PROTECTED = 1 << 2;
        /// A static member; a nested type with no enclosing instance; a function with no `self`.
        const STATIC = 1 << 3;
        const FINAL = 1 << 4;
        /// An abstract class, or a function with no body.
        const ABSTRACT = 1 << 5;
        const VOLATILE = 1 << 6;
        /// `static mut`, or a receiver `&mut self`.
        const MUTABLE = 1 << 7;
        /// An `async fn` or an async closure: its body runs when its result is awaited.
        const ASYNC = 1 << 8;
        /// Written by the front end, not the user: a default constructor, a record's accessor.
        const SYNTHETIC = 1 << 9;
        /// A test itself: `@Test`, `#[test]`, `#[tokio::test]` and their kin.
        const TEST = 1 << 10;
        /// Under `#[cfg(test)]`, or a test, or inside one.
        const TEST_CODE = 1 << 11;
        /// Under a `cfg` that is switched off.
        const NOT_BUILT = 1 << 12;
        /// The last parameter takes any number of arguments.
        const VARIADIC = 1 << 13;
        /// The receiver is taken by value: `self`, `self: Box<Self>`, `self: Arc<Self>`.
        const CONSUMES_RECEIVER = 1 << 14;
        /// Declared in `thread_local!`.
        const THREAD_LOCAL = 1 << 15;
        /// A Rust `const`: each use makes a new value.
        const CONSTANT = 1 << 16;
/// Stands for code that a framework generates. It is linked, but nothing is required of it.
const GENERATED = 1 << 17;
    }
}

/// A region in which names are looked up.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    pub imports: Vec<Import>,
    pub generics: Vec<Generic>,
    /// `TEST_CODE` and `NOT_BUILT`, where they hold for all of the scope.
    pub flags: Flags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    File,
    /// An inline `mod name { … }`.
    Module(Name),
    /// The inside of a class, struct, enum or trait.
    Type(TypeDeclId),
    Impl(ImplId),
    /// The inside of a function: its generics, and the items and imports of all its blocks.
    Function(FunctionId),
}

/// `import`, `use` (one for each leaf of the tree) or `extern crate`.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub path: Vec<Name>,
    /// The name that it binds; `None` imports everything under `path`.
    pub binds: Option<Name>,
    /// `STATIC` for Java's static imports; `PUBLIC` for any `pub use`, `PRIVATE` for a bare `use`.
    pub flags: Flags,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeDecl {
    /// Empty for an anonymous class.
    pub name: Name,
    pub kind: TypeKind,
    /// Where it is declared.
    pub scope: ScopeId,
    /// Its inside, which holds its generics and its members.
    pub inner: ScopeId,
    pub flags: Flags,
    /// The superclass first, if written, then interfaces or supertraits.
    pub supertypes: Vec<TypeRefId>,
    pub fields: Vec<Field>,
    /// The variants of a Rust enum. A Java enum's constants are static fields.
    pub variants: Vec<Variant>,
    /// The last segment of each annotation, attribute and derived trait.
    pub attributes: Vec<Name>,
    pub name_span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Class,
    /// An interface or a trait.
    Interface,
    Enum,
    Record,
    /// A struct or a union.
    Struct,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// `0`, `1`, … for positional fields.
    pub name: Name,
    pub declared: TypeRefId,
    pub flags: Flags,
    /// The value of a final field that is set to an integer literal.
    pub literal: Option<i32>,
    pub attributes: Vec<Name>,
    pub name_span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: Name,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Impl {
    /// Its inside, which holds its generics and its members.
    pub inner: ScopeId,
    pub subject: TypeRefId,
    pub of_trait: Option<TypeRefId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Static {
    pub scope: ScopeId,
    pub field: Field,
    /// A [`FunctionKind::StaticInitializer`] that returns the value; `None` for a plain literal.
    pub initializer: Option<FunctionId>,
}

/// `type Name<…> = Target;`, associated types included.
#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub scope: ScopeId,
    pub name: Name,
    pub generics: Vec<Name>,
    pub target: TypeRefId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModuleFile {
    pub scope: ScopeId,
    pub name: Name,
    /// What `#[path]` says, or each `#[cfg_attr(…, path)]`.
    pub paths: Vec<String>,
    pub flags: Flags,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// A constructor has its class's name; closures and initialisers have an empty one.
    pub name: Name,
    pub kind: FunctionKind,
    /// Where it is declared: for a member, the inside of its type or impl.
    pub scope: ScopeId,
    /// Where the names in its signature and body are looked up. This is `scope`, unless it has
    /// generics, items or imports of its own.
    pub inner: ScopeId,
    /// The function whose locals it can capture: for a closure, and for each member of a local or
    /// anonymous class.
    pub enclosing: Option<FunctionId>,
    pub flags: Flags,
    /// The last segment of each annotation and attribute.
    pub attributes: Vec<Name>,
    /// For a task with storage of its own: how many runs of it can exist at once.
    pub pool_size: Option<u32>,
    /// The written result type.
    pub result: Option<TypeRefId>,
    /// An abstract function has its receiver and parameters here, and no blocks.
    pub body: Body,
    /// All of it. Its last byte is where it exits.
    pub span: Span,
    /// Its name, or the first token of a closure: where it is entered.
    pub name_span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// A method or a free function.
    Named,
    Constructor,
    /// A class's field initialisers and instance blocks, in order. Constructors call it.
    InstanceInitializer,
    /// A class's static field initialisers, enum constants and static blocks, in order; or the value
    /// of one Rust `static` or `const`.
    StaticInitializer,
    /// A lambda or a closure.
    Closure,
    /// An `async` block: a closure that runs when it is awaited.
    AsyncBlock,
    /// A Java method reference: a closure without parameters, whose one call or `new` has no
    /// arguments and passes on whatever the closure is given. `Type::method` calls `method` on the
    /// captured read of `Type`.
    MethodReference,
}

/// Something that the front end could not read.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxGap {
    pub span: Span,
    pub reason: String,
}

impl SyntaxGap {
    pub const ERROR: &str = "syntax error";

    pub fn is_syntax_error(&self) -> bool {
        self.reason == Self::ERROR
    }
}
