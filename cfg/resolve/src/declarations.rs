//! What stays of the catalog and the summaries once linking is over.

use crate::{Catalog, FieldId, FieldInfo, FunctionInfo, FunctionKey, Summary, TypeId, TypeInfo};

use threadchart_ir::IndexVec;

#[derive(Debug, Default)]
pub struct Declarations {
    pub types: IndexVec<TypeId, TypeInfo>,
    pub functions: IndexVec<FunctionKey, FunctionInfo>,
    pub fields: IndexVec<FieldId, FieldInfo>,
    pub summaries: IndexVec<FunctionKey, Summary>,
}

impl Declarations {
    pub fn new(catalog: Catalog, summaries: IndexVec<FunctionKey, Summary>) -> Self {
        Self {
            types: catalog.types,
            functions: catalog.functions,
            fields: catalog.fields,
            summaries,
        }
    }
}
