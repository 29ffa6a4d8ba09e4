//! Builds the library from the built-in tables and the user's entries.

use crate::config::Entry;
use crate::library::{Overloads, segments};
use crate::{
    Builtins, Library, LibraryConfig, LibraryType, LibraryTypeId, Script, ScriptId, TableError,
};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use threadchart_ir::{Language, Name};
use toml::Spanned;

const JAVA: &[&str] = &[
    include_str!("../tables/java-data.toml"),
    include_str!("../tables/java-threads.toml"),
];
const RUST: &[&str] = &[
    include_str!("../tables/rust-data.toml"),
    include_str!("../tables/rust-threads.toml"),
    include_str!("../tables/rust-crates.toml"),
];
const FIRMWARE: &str = include_str!("../tables/rust-firmware.toml");

impl Library {
    /// The built-in tables of `languages`, then the user's entries.
    pub fn load(languages: &[Language], user: &LibraryConfig) -> Result<Self, TableError> {
        Self::load_with(Some(FIRMWARE), languages, user)
    }

    /// The same without the table for firmware, unless the user's entries may build on it.
    pub fn load_hosted(languages: &[Language], user: &LibraryConfig) -> Result<Self, TableError> {
        let is_extended = !(user.rust.is_empty() && user.entries.is_empty());
        Self::load_with(is_extended.then_some(FIRMWARE), languages, user)
    }

    fn load_with(
        firmware: Option<&str>,
        languages: &[Language],
        user: &LibraryConfig,
    ) -> Result<Self, TableError> {
        let mut library = Self::default();
        for (language, tables) in [(Language::Java, JAVA), (Language::Rust, RUST)] {
            library.add_builtins(language);
            if languages.contains(&language) || !entries_of(user, language).is_empty() {
                for table in tables
                    .iter()
                    .copied()
                    .chain(firmware.filter(|_| language == Language::Rust))
                {
                    let table = toml::from_str(table).expect("the built-in table is valid");
                    library.add_table(&table, false)?;
                }
            }
        }
        library.add_table(user, true)?;
        Ok(library)
    }

    fn add_builtins(&mut self, language: Language) {
        let root = self.add_node(language, None, Name::from(""));
        let (prelude, any) = match language {
            Language::Java => ("java.lang", "builtin.Any"),
            Language::Rust => ("std::prelude", "builtin::Any"),
        };
        let [prelude, any, array, tuple, range] = [
            prelude,
            any,
            "builtin.Array",
            "builtin.Tuple",
            "builtin.Range",
        ]
        .map(|path| self.node_at(root, &segments(path)));
        self.builtins.push(Builtins {
            root,
            prelude,
            any,
            array,
            tuple,
            range,
        });
    }

    fn add_table(&mut self, table: &LibraryConfig, from_user: bool) -> Result<(), TableError> {
        let names = |texts: &[String]| {
            texts
                .iter()
                .map(|text| Name::from(text))
                .collect::<Vec<_>>()
        };
        self.thread_safe.extend(names(&table.thread_safe));
        self.not_thread_safe.extend(names(&table.not_thread_safe));
        self.guarded_by.extend(names(&table.guarded_by));
        for (types, methods) in &table.stateful {
            for name in types.split_whitespace().map(Name::from) {
                let changers = self.stateful.entry(name).or_default();
                changers.extend(methods.split_whitespace().map(Name::from));
            }
        }
        self.before_test.extend(names(&table.before_test));
        self.after_test.extend(names(&table.after_test));
        self.interruptions.extend(names(&table.interruptions));
        self.throwing.extend(names(&table.throwing));
        self.time_limits.extend(names(&table.time_limits));
        self.pooled.extend(names(&table.pooled));
        self.holder_tests.extend(names(&table.holder_tests));
        self.own_thread.extend(names(&table.own_thread));
        self.counting.extend(names(&table.counting));
        self.end_tests.extend(names(&table.end_tests));
        self.suspects.extend(names(&table.suspects));
        self.masks.extend(names(&table.masks));
        self.unmasks.extend(names(&table.unmasks));
        self.entries.extend(table.entries.iter().cloned());
        let mut uses = Vec::new();
        for language in [Language::Java, Language::Rust] {
            for entry in entries_of(table, language) {
                self.add_entry(self.builtins(language).root, entry, from_user, &mut uses)?;
            }
        }
        // Scripts may name types that come later in the table.
        for (owner, script, text) in uses {
            let mut names = self.scripts[script].type_names.iter();
            if let Some(name) = names.find(|&&name| self.type_near(owner, name).is_none()) {
                return Err(TableError::at(
                    text,
                    format!("the table has no type `{name}`"),
                ));
            }
        }
        Ok(())
    }

    fn add_entry<'table>(
        &mut self,
        root: LibraryTypeId,
        entry: &'table Entry,
        from_user: bool,
        uses: &mut Vec<(LibraryTypeId, ScriptId, &'table Spanned<String>)>,
    ) -> Result<(), TableError> {
        let mut scripts = Vec::new();
        let methods = self.compile(&entry.methods, &mut scripts)?;
        let functions = self.compile(&entry.functions, &mut scripts)?;
        let mut ancestors = Vec::new();
        for text in &entry.extends {
            let parent = self.existing(root, text)?;
            ancestors.push(parent);
            ancestors.extend(&self.types[parent].ancestors);
        }
        for text in &entry.types {
            let path = segments(text.get_ref());
            let Some((&name, module)) = path.split_last() else {
                return Err(TableError::at(text, "a type needs a name".to_owned()));
            };
            if let Some(original) = &entry.same_as {
                let (original, module) =
                    (self.existing(root, original)?, self.node_at(root, module));
                self.types[module].children.insert(name, original);
                continue;
            }
            let id = self.node_at(root, &path);
            uses.extend(scripts.iter().map(|&(script, text)| (id, script, text)));
            let parents = || {
                ancestors
                    .iter()
                    .map(|&parent: &LibraryTypeId| &self.types[parent])
            };
            let kind = entry
                .kind
                .or_else(|| parents().find_map(|parent| parent.kind));
            let functional = entry.functional.as_deref().map(Name::from);
            let functional = functional.or_else(|| parents().find_map(|parent| parent.functional));
            let mut slots: Vec<_> = entry.slots.iter().map(|slot| Name::from(slot)).collect();
            if slots.is_empty() {
                slots.extend(
                    parents()
                        .map(|parent| &parent.slots)
                        .find(|slots| !slots.is_empty())
                        .into_iter()
                        .flatten(),
                );
            }
            let node = &mut self.types[id];
            node.listed = true;
            node.from_user |= from_user;
            node.kind = kind.or(node.kind);
            node.thread_safe = entry.thread_safe.or(node.thread_safe);
            node.functional = functional.or(node.functional);
            if !slots.is_empty() {
                node.slots = slots;
            }
            for &ancestor in &ancestors {
                if ancestor != id && !node.ancestors.contains(&ancestor) {
                    node.ancestors.push(ancestor);
                }
            }
            node.methods.extend(methods.clone());
            node.functions.extend(functions.clone());
        }
        Ok(())
    }

    fn compile<'table>(
        &mut self,
        written: &'table std::collections::BTreeMap<String, Spanned<String>>,
        compiled: &mut Vec<(ScriptId, &'table Spanned<String>)>,
    ) -> Result<Option<Arc<Overloads>>, TableError> {
        let mut overloads = Overloads::default();
        for (names, text) in written {
            let script = Script::compile(text.get_ref());
            let script = self
                .scripts
                .push(script.map_err(|cause| TableError::at(text, cause))?);
            compiled.push((script, text));
            for name in names.split_whitespace() {
                let key = match name.split_once('/') {
                    None => (Name::from(name), None),
                    Some((bare, count)) => {
                        let cause = || format!("`{name}` needs a number of arguments after `/`");
                        let count = count.parse().map_err(|_| TableError::at(text, cause()))?;
                        (Name::from(bare), Some(count))
                    }
                };
                overloads.insert(key, script);
            }
        }
        Ok((!overloads.is_empty()).then(|| Arc::new(overloads)))
    }

    fn existing(
        &self,
        root: LibraryTypeId,
        text: &Spanned<String>,
    ) -> Result<LibraryTypeId, TableError> {
        self.descend(root, &segments(text.get_ref()))
            .ok_or_else(|| {
                TableError::at(
                    text,
                    format!("the table has no `{}` before this entry", text.get_ref()),
                )
            })
    }

    fn node_at(&mut self, root: LibraryTypeId, path: &[Name]) -> LibraryTypeId {
        let language = self.types[root].language;
        path.iter().fold(root, |parent, &name| {
            self.child(parent, name)
                .unwrap_or_else(|| self.add_node(language, Some(parent), name))
        })
    }

    fn add_node(
        &mut self,
        language: Language,
        parent: Option<LibraryTypeId>,
        name: Name,
    ) -> LibraryTypeId {
        let id = self.types.push(LibraryType {
            name,
            language,
            parent,
            children: FxHashMap::default(),
            ancestors: Vec::new(),
            kind: None,
            thread_safe: None,
            slots: Vec::new(),
            functional: None,
            listed: false,
            from_user: false,
            methods: Vec::new(),
            functions: Vec::new(),
        });
        if let Some(parent) = parent {
            self.types[parent].children.insert(name, id);
        }
        id
    }
}

fn entries_of(table: &LibraryConfig, language: Language) -> &[Entry] {
    match language {
        Language::Java => &table.java,
        Language::Rust => &table.rust,
    }
}
