//! What stays of the catalog and the summaries once linking is over.

use crate::catalog::Lookup;
use crate::summarize::summarize_file;
use crate::{Catalog, FieldId, FieldInfo, FunctionInfo, FunctionKey, Summary, TypeId, TypeInfo};
use threadchart_effects::Library;
use threadchart_ir::{FileId, IndexVec, Workspace};

#[derive(Default)]
pub struct Declarations {
    pub types: IndexVec<TypeId, TypeInfo>,
    pub functions: IndexVec<FunctionKey, FunctionInfo>,
    pub fields: IndexVec<FieldId, FieldInfo>,
    pub summaries: IndexVec<FunctionKey, Summary>,
    lookup: Lookup,
}

impl Declarations {
    pub fn of(workspace: &Workspace, library: &Library) -> Self {
        let catalog = Catalog::new(workspace, library);
        let summaries = crate::summarize(&catalog);
        Self::new(catalog, summaries)
    }

    pub fn new(catalog: Catalog, summaries: IndexVec<FunctionKey, Summary>) -> Self {
        Self {
            types: catalog.types,
            functions: catalog.functions,
            fields: catalog.fields,
            summaries,
            lookup: Lookup {
                file_flags: catalog.file_flags,
                firsts: catalog.firsts,
                index: catalog.index,
                has_destructors: catalog.has_destructors,
                loose_methods: catalog.loose_methods,
            },
        }
    }

    /// The workspace must declare what it did when they were made.
    pub fn reopen<'a>(
        self,
        workspace: &'a Workspace,
        library: &'a Library,
    ) -> (Catalog<'a>, IndexVec<FunctionKey, Summary>) {
        let catalog = Catalog {
            workspace,
            library,
            types: self.types,
            functions: self.functions,
            fields: self.fields,
            file_flags: self.lookup.file_flags,
            firsts: self.lookup.firsts,
            index: self.lookup.index,
            has_destructors: self.lookup.has_destructors,
            loose_methods: self.lookup.loose_methods,
        };
        (catalog, self.summaries)
    }

    /// Follows an edit that left a file's [`crate::Interface`] as it was. True if its summaries too
    /// are as they were, but for the numbers that calls pass.
    pub fn update(&mut self, workspace: &Workspace, library: &Library, file: FileId) -> bool {
        let (mut catalog, mut summaries) = std::mem::take(self).reopen(workspace, library);
        catalog.place_fields(file);
        let old = &mut summaries.raw[catalog.firsts[file].function.index()..];
        let mut are_alike = true;
        for (kept, new) in old.iter_mut().zip(summarize_file(&catalog, file)) {
            kept.take_numbers(&new);
            are_alike &= *kept == new;
            *kept = new;
        }
        *self = Self::new(catalog, summaries);
        are_alike
    }
}

impl std::fmt::Debug for Declarations {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Declarations").finish_non_exhaustive()
    }
}
