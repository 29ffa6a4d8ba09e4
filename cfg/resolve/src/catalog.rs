//! Every type, function and field of the workspace, under one set of ids.

use crate::Ty;
use crate::names::Index;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_effects::{Kind, Library, LibraryTypeId};
use threadchart_ir::{
    FileId, Flags, FunctionId, FunctionKind, FunctionRef, IndexVec, Language, Location, Name,
    TypeDecl, TypeDeclId, Workspace, ids,
};

ids!(pub TypeId, pub FunctionKey, pub FieldId);

pub struct Catalog<'a> {
    pub workspace: &'a Workspace,
    pub library: &'a Library,
    /// The library's types come first, under their own numbers.
    pub types: IndexVec<TypeId, TypeInfo>,
    pub functions: IndexVec<FunctionKey, FunctionInfo>,
    pub fields: IndexVec<FieldId, FieldInfo>,
    /// `TEST_CODE` and `NOT_BUILT`, where they hold for a whole file.
    pub file_flags: IndexVec<FileId, Flags>,
    pub(crate) firsts: IndexVec<FileId, FirstIds>,
    pub(crate) index: Index,
    /// Some type implements `Drop`.
    pub(crate) has_destructors: bool,
    /// Trait methods implemented for every type, or for one that has no id.
    pub(crate) loose_methods: Methods,
}

/// The parts of a catalog that only resolving needs.
#[derive(Default)]
pub(crate) struct Lookup {
    pub file_flags: IndexVec<FileId, Flags>,
    pub firsts: IndexVec<FileId, FirstIds>,
    pub index: Index,
    pub has_destructors: bool,
    pub loose_methods: Methods,
}

/// The ids of a file's first type, function and field.
#[derive(Clone, Copy)]
pub(crate) struct FirstIds {
    pub of_type: TypeId,
    pub function: FunctionKey,
    /// Its statics come first, then the fields of each type and of that type's variants.
    pub field: FieldId,
}

pub(crate) type Methods = FxHashMap<Name, SmallVec<[FunctionKey; 2]>>;

#[derive(Debug)]
pub struct TypeInfo {
    pub name: Name,
    pub language: Language,
    pub home: Home,
    /// The table's entry for a source type, or the source of a table type.
    pub twin: Option<TypeId>,
    /// The other declarations of its name that `cfg` chooses between.
    pub alternatives: Vec<TypeId>,
    /// The type that it is declared in.
    pub outer: Option<TypeId>,
    /// As written, with their arguments.
    pub(crate) supertypes: Vec<Ty>,
    /// Superclasses nearest first, then interfaces and traits; without itself.
    pub ancestors: Vec<TypeId>,
    pub descendants: Vec<TypeId>,
    pub has_foreign_ancestor: bool,
    /// The table's, for it or for its nearest ancestor that has one.
    pub kind: Option<Kind>,
    /// It has a destructor, or something in it has.
    pub(crate) needs_drop: bool,
    pub(crate) nested: Vec<(Name, TypeId)>,
    pub(crate) methods: Methods,
    /// All its functions, in the order of the source.
    pub members: Vec<FunctionKey>,
    pub(crate) fields: FxHashMap<Name, FieldId>,
    pub(crate) first_field: FieldId,
    /// The `From` impls that take it.
    pub(crate) conversions: Vec<FunctionKey>,
    pub static_initializer: Option<FunctionKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Library(LibraryTypeId),
    Source(FileId, TypeDeclId),
}

#[derive(Debug)]
pub struct FunctionInfo {
    pub at: FunctionRef,
    pub name: Name,
    pub kind: FunctionKind,
    /// With those of its file.
    pub flags: Flags,
    pub owner: Option<TypeId>,
    /// The type of its receiver, or `Self`.
    pub(crate) subject: Ty,
    /// The trait whose impl it is in.
    pub of_trait: Option<Ty>,
    /// A closure's captured `this` is no receiver.
    pub has_receiver: bool,
    /// It is declared inside another function.
    pub is_enclosed: bool,
    pub pool_size: Option<u32>,
    pub(crate) parameters: Box<[Ty]>,
    pub result: Ty,
}

#[derive(Debug)]
pub struct FieldInfo {
    pub name: Name,
    pub owner: Option<TypeId>,
    pub declared: Declared,
    pub flags: Flags,
    pub literal: Option<i32>,
    pub is_reference: bool,
    /// What sets a Rust static.
    pub initializer: Option<FunctionKey>,
    pub location: Location,
}

/// What is known of the values of a field or a variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    pub ty: Ty,
    /// Every value is of this type; the compiler has seen to it.
    pub is_checked: bool,
}

impl<'a> Catalog<'a> {
    pub fn key(&self, at: FunctionRef) -> FunctionKey {
        self.function_in(at.file, at.function)
    }

    pub fn type_of_library(&self, id: LibraryTypeId) -> TypeId {
        TypeId::new(id.index())
    }

    pub fn library_id(&self, id: TypeId) -> Option<LibraryTypeId> {
        (id.index() < self.library.types.len()).then(|| LibraryTypeId::new(id.index()))
    }

    pub fn declaration(&self, id: TypeId) -> Option<&'a TypeDecl> {
        match self.types[id].home {
            Home::Source(file, declared) => Some(&self.workspace.files[file].ir.types[declared]),
            Home::Library(_) => None,
        }
    }

    /// A source type's flags, with those of its file.
    pub fn type_flags(&self, id: TypeId) -> Flags {
        match self.types[id].home {
            Home::Source(file, declared) => {
                self.file_flags[file] | self.workspace.files[file].ir.types[declared].flags
            }
            Home::Library(_) => Flags::empty(),
        }
    }

    /// The type and its ancestors, nearest first.
    pub fn lineage(&self, id: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::once(id).chain(self.types[id].ancestors.iter().copied())
    }

    pub fn is_subtype(&self, sub: TypeId, of: TypeId) -> bool {
        sub == of || self.types[sub].ancestors.contains(&of) || self.types[of].twin == Some(sub)
    }

    /// The table's kind for the type, or for its nearest ancestor that has one.
    pub fn kind(&self, id: TypeId) -> Option<Kind> {
        self.types[id].kind
    }

    pub fn is_transparent(&self, id: TypeId) -> bool {
        self.library_id(id).is_some()
            && matches!(self.kind(id), Some(Kind::Pointer | Kind::Optional))
    }

    /// What is inside the pointers and options.
    pub fn content<'ty>(&self, mut ty: &'ty Ty) -> &'ty Ty {
        while let Ty::Named(id, arguments) = ty
            && self.is_transparent(*id)
        {
            ty = arguments.first().unwrap_or(&Ty::Unknown);
        }
        ty
    }

    /// Whether its values are sure to hold no object.
    pub fn is_plain(&self, ty: &Ty) -> bool {
        match self.content(ty) {
            Ty::Plain(_) => true,
            Ty::Named(id, items) if !items.is_empty() => self.library_id(*id).is_some_and(|id| {
                let builtins = self.library.builtins(self.library.types[id].language);
                (id == builtins.array || id == builtins.tuple)
                    && items.iter().all(|item| self.is_plain(item))
            }),
            _ => false,
        }
    }

    /// Whether a value of this type is, by its name, a lock's guard or has one inside.
    pub fn mentions_guard(&self, ty: &Ty) -> bool {
        let is_guard = ty
            .head()
            .is_some_and(|id| self.types[id].name.contains("Guard"));
        is_guard || ty.arguments().iter().any(|ty| self.mentions_guard(ty))
    }

    /// The type of what a library type keeps in a slot.
    pub fn slot_type<'ty>(&self, of: &'ty Ty, slot: Name) -> &'ty Ty {
        let library = of.head().and_then(|id| self.library_id(id));
        let slots = library.map_or(&[][..], |id| &self.library.types[id].slots);
        let index = slots
            .iter()
            .position(|&name| name == slot)
            .or_else(|| slot.parse().ok());
        index
            .and_then(|index| of.arguments().get(index))
            .unwrap_or(&Ty::Unknown)
    }

    pub(crate) fn function_in(&self, file: FileId, function: FunctionId) -> FunctionKey {
        self.firsts[file].function + function.index()
    }

    pub(crate) fn type_in(&self, file: FileId, declared: TypeDeclId) -> TypeId {
        self.firsts[file].of_type + declared.index()
    }

    /// The id under which the type's members are found: for a table type, its source if there is one.
    pub(crate) fn source_of(&self, id: TypeId) -> TypeId {
        self.library_id(id).and(self.types[id].twin).unwrap_or(id)
    }

    pub(crate) fn declared(&self, ty: Ty, language: Language) -> Declared {
        // Rust's types are partly guessed here, and `cfg` gives one name several declarations.
        let is_checked = language == Language::Java
            && matches!(ty, Ty::Named(id, _) if self.library_id(id).is_none());
        Declared { ty, is_checked }
    }
}
