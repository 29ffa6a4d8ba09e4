//! The loaded table: a tree of modules and types, with their methods.

use crate::{EntryPoint, Kind, Script};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use threadchart_ir::{IndexVec, Language, Name, ids};

ids!(pub LibraryTypeId, pub ScriptId);

#[derive(Debug, Default)]
pub struct Library {
    pub types: IndexVec<LibraryTypeId, LibraryType>,
    pub scripts: IndexVec<ScriptId, Script>,
    pub entries: Vec<EntryPoint>,
    pub thread_safe: FxHashSet<Name>,
    pub not_thread_safe: FxHashSet<Name>,
    pub guarded_by: FxHashSet<Name>,
    /// By the simple name of a type: the methods that change its state.
    pub stateful: FxHashMap<Name, FxHashSet<Name>>,
    pub before_test: FxHashSet<Name>,
    pub after_test: FxHashSet<Name>,
    pub interruptions: FxHashSet<Name>,
    pub throwing: FxHashSet<Name>,
    pub time_limits: FxHashSet<Name>,
    pub pooled: FxHashSet<Name>,
    pub holder_tests: FxHashSet<Name>,
    pub end_tests: FxHashSet<Name>,
    pub own_thread: FxHashSet<Name>,
    pub counting: FxHashSet<Name>,
    pub suspects: FxHashSet<Name>,
    pub masks: FxHashSet<Name>,
    pub unmasks: FxHashSet<Name>,
    pub(crate) builtins: Vec<Builtins>,
}

/// The nodes that a language's own constructs rest on.
#[derive(Clone, Copy, Debug)]
pub struct Builtins {
    pub root: LibraryTypeId,
    /// Its children need no import.
    pub prelude: LibraryTypeId,
    /// Its methods are the last resort for any receiver.
    pub any: LibraryTypeId,
    pub array: LibraryTypeId,
    pub tuple: LibraryTypeId,
    pub range: LibraryTypeId,
}

/// A type, a module or a package.
#[derive(Debug)]
pub struct LibraryType {
    pub name: Name,
    pub language: Language,
    pub parent: Option<LibraryTypeId>,
    pub children: FxHashMap<Name, LibraryTypeId>,
    /// Nearest first, without itself.
    pub ancestors: Vec<LibraryTypeId>,
    pub kind: Option<Kind>,
    /// As its own entry says; its ancestors may say more.
    pub thread_safe: Option<bool>,
    pub slots: Vec<Name>,
    pub functional: Option<Name>,
    /// Has an entry, and is not just on the way to one.
    pub listed: bool,
    pub from_user: bool,
    /// One map for each entry that names it; the last wins.
    pub(crate) methods: Vec<Arc<Overloads>>,
    pub(crate) functions: Vec<Arc<Overloads>>,
}

/// By name, and by number of arguments where the table gives one.
pub(crate) type Overloads = FxHashMap<(Name, Option<u8>), ScriptId>;

/// A script, and the type near which its type names are looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    pub script: ScriptId,
    pub owner: LibraryTypeId,
}

impl Library {
    pub fn builtins(&self, language: Language) -> Builtins {
        self.builtins[language as usize]
    }

    pub fn child(&self, parent: LibraryTypeId, name: Name) -> Option<LibraryTypeId> {
        self.types[parent].children.get(&name).copied()
    }

    pub fn descend(&self, from: LibraryTypeId, path: &[Name]) -> Option<LibraryTypeId> {
        path.iter()
            .try_fold(from, |node, &name| self.child(node, name))
    }

    /// The type that a script of `owner` means by `name`: the nearest one, or else the prelude's.
    pub fn type_near(&self, owner: LibraryTypeId, name: Name) -> Option<LibraryTypeId> {
        let builtins = self.builtins(self.types[owner].language);
        let around = std::iter::successors(Some(owner), |&node| self.types[node].parent);
        let common = self.types[builtins.any].parent;
        let mut starts = around.chain(common).chain([builtins.prelude]);
        if name.contains(':') {
            let path = segments(&name);
            starts.find_map(|start| self.descend(start, &path))
        } else {
            starts.find_map(|start| self.child(start, name))
        }
    }

    /// Looks in `of` and its ancestors.
    pub fn method(&self, of: LibraryTypeId, name: Name, arguments: usize) -> Option<Method> {
        self.find(of, name, arguments, |node| &node.methods)
    }

    /// A static method, an associated function or a function of a module. `new` is also a Java
    /// constructor.
    pub fn function(&self, of: LibraryTypeId, name: Name, arguments: usize) -> Option<Method> {
        self.find(of, name, arguments, |node| &node.functions)
    }

    /// What a method that any value has does with a guard inside its receiver.
    pub fn carries(
        &self,
        language: Language,
        name: Name,
        arguments: usize,
    ) -> Option<crate::Carries> {
        self.scripts[self
            .method(self.builtins(language).any, name, arguments)?
            .script]
            .carries
    }

    /// Whether it gives its receiver with other methods, as `readLock()` and a map's `values()` do.
    pub fn gives_live_view(&self, method: Method) -> bool {
        let Some(crate::Value::View(of, seen)) = self.scripts[method.script].result() else {
            return false;
        };
        let kind = self
            .type_near(method.owner, *seen)
            .and_then(|it| self.types[it].kind);
        matches!(
            (&**of, kind),
            (crate::Value::This, Some(Kind::Lock | Kind::Collection))
        ) && kind == self.types[method.owner].kind
            && self.types[method.owner].language == Language::Java
    }

    /// Whether its instances are threads, which a call of `start` starts.
    pub fn is_thread(&self, id: LibraryTypeId) -> bool {
        self.types[id].functional.is_some()
            && self
                .method(id, Name::from("start"), 0)
                .is_some_and(|it| self.scripts[it.script].spawns)
    }

    /// Whether a value of this type stands for its content.
    pub fn is_transparent(&self, of: LibraryTypeId) -> bool {
        matches!(self.types[of].kind, Some(Kind::Pointer | Kind::Optional))
    }

    fn find(
        &self,
        of: LibraryTypeId,
        name: Name,
        arguments: usize,
        maps: impl Fn(&LibraryType) -> &[Arc<Overloads>],
    ) -> Option<Method> {
        let exact = (name, u8::try_from(arguments).ok());
        std::iter::once(&of)
            .chain(&self.types[of].ancestors)
            .find_map(|&owner| {
                let mut maps = maps(&self.types[owner]).iter().rev();
                let script =
                    maps.find_map(|map| map.get(&exact).or_else(|| map.get(&(name, None))))?;
                Some(Method {
                    script: *script,
                    owner,
                })
            })
    }
}

pub(crate) fn segments(path: &str) -> Vec<Name> {
    path.split(['.', ':'])
        .filter(|segment| !segment.is_empty())
        .map(Name::from)
        .collect()
}
