//! What stays of the catalog and the summaries once linking is over.

use crate::{Catalog, FieldId, FieldInfo, FunctionInfo, FunctionKey, Summary, TypeId, TypeInfo};
use fixedbitset::FixedBitSet;
use threadchart_effects::{Step, Value};
use threadchart_ir::IndexVec;

#[derive(Debug, Default)]
pub struct Declarations {
    pub types: IndexVec<TypeId, TypeInfo>,
    pub functions: IndexVec<FunctionKey, FunctionInfo>,
    pub fields: IndexVec<FieldId, FieldInfo>,
    pub summaries: IndexVec<FunctionKey, Summary>,
    /// By script: whether it only gives another view of its receiver, as `readLock()` does.
    pub views: FixedBitSet,
}

impl Declarations {
    pub fn new(catalog: Catalog, summaries: IndexVec<FunctionKey, Summary>) -> Self {
        let scripts = catalog.library.scripts.iter_enumerated();
        let views = scripts.filter(|(_, script)| {
            matches!(&script.steps[..], [Step::Return(Value::View(of, _))] if matches!(**of, Value::This))
        });
        Self {
            views: views.map(|(id, _)| id.index()).collect(),
            types: catalog.types,
            functions: catalog.functions,
            fields: catalog.fields,
            summaries,
        }
    }
}
