//! Which functions a language or a framework calls by itself.

use crate::Code;
use threadchart_effects::{EntryPoint, EntryRole};
use threadchart_ir::{Flags, Language, Name};
use threadchart_resolve::FunctionKey;

impl Code<'_> {
    pub(crate) fn attributes(&self, key: FunctionKey) -> &[Name] {
        &self
            .catalog
            .workspace
            .function(self.catalog.functions[key].at)
            .attributes
    }

    pub fn is_runnable(&self, key: FunctionKey) -> bool {
        let function = &self.catalog.functions[key];
        !function
            .flags
            .intersects(Flags::NOT_BUILT | Flags::ABSTRACT)
            && self.catalog.workspace.files[function.at.file].in_scope
    }

    pub(crate) fn has_main_signature(&self, key: FunctionKey) -> bool {
        let (function, count) = (
            &self.catalog.functions[key],
            self.catalog.parameter_count(key),
        );
        match self.catalog.workspace.files[function.at.file].language {
            Language::Rust => function.owner.is_none() && count == 0,
            Language::Java => count <= 1 && !function.flags.contains(Flags::PRIVATE),
        }
    }

    /// The last entry of the table that names it, so that the user's come before the built-in ones.
    pub(crate) fn entry_point(&self, key: FunctionKey) -> Option<&EntryPoint> {
        let file = self.catalog.functions[key].at.file;
        let is_rust = self.catalog.workspace.files[file].language == Language::Rust;
        let mut entries = self.catalog.library.entries.iter();
        entries.rfind(|it| (is_rust || it.role == EntryRole::Thread) && self.is_entry(key, it))
    }

    fn is_entry(&self, key: FunctionKey, entry: &EntryPoint) -> bool {
        if entry
            .parameters
            .is_some_and(|it| it != self.catalog.parameter_count(key))
        {
            return false;
        }
        let named = entry.function.as_ref().is_some_and(|written| {
            let mut segments = written
                .rsplit(['.', ':'])
                .filter(|segment| !segment.is_empty());
            let function = &self.catalog.functions[key];
            let owner = function.owner.map(|owner| self.catalog.types[owner].name);
            segments.next() == Some(&function.name)
                && owner.is_none_or(|owner| segments.next() == Some(&owner))
        });
        named
            || self
                .attributes(key)
                .iter()
                .any(|it| Some(it.as_str()) == entry.annotation.as_deref())
    }

    pub(crate) fn program_name(&self, key: FunctionKey) -> String {
        let (workspace, function) = (self.catalog.workspace, &self.catalog.functions[key]);
        let own = workspace.function_name(function.at);
        if function.owner.is_some() {
            return own;
        }
        let file = &workspace.files[function.at.file];
        let root = workspace.packages[file.package]
            .crates
            .iter()
            .find(|root| root.file == function.at.file);
        match root {
            Some(root) => format!("{}::{own}", root.name),
            None => format!(
                "{}::{own}",
                file.path.file_stem().unwrap_or_default().to_string_lossy()
            ),
        }
    }
}
