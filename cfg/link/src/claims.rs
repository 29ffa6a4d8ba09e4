//! Reads what types, fields and functions say about their use by threads.

use crate::Code;
use threadchart_ir::Name;
use threadchart_pcfg::{Claim, Claims};
use threadchart_resolve::{Flow, FunctionKey, Target, TypeId};

impl Code<'_> {
    pub(crate) fn find_claims(&self) -> Claims {
        let (catalog, library) = (&self.catalog, self.catalog.library);
        let mut claims = Claims::default();
        let is_guarded = |marks: &[Name]| marks.iter().any(|it| library.guarded_by.contains(it));
        for (key, function) in catalog.functions.iter_enumerated() {
            let marks = &catalog.workspace.function(function.at).attributes;
            if self.asks_for_holder(key) {
                claims.lock_testers.insert(key);
            }
            if is_guarded(marks) {
                claims.guarded_functions.insert(key);
            }
            if marks.iter().any(|it| library.thread_safe.contains(it)) {
                claims.safe_functions.insert(key);
            }
        }
        for id in catalog.types.indices() {
            let declared = catalog.declaration(id).into_iter();
            let fields = declared.flat_map(|it| &it.fields);
            let guarded = fields.filter(|it| is_guarded(&it.attributes));
            let guarded = guarded.filter_map(|it| catalog.field(id, it.name));
            claims.guarded_fields.extend(guarded);
        }
        let own: Vec<_> = catalog
            .types
            .indices()
            .map(|id| self.claim(id, &claims))
            .collect();
        let inherited = |id: TypeId| {
            let lineage = || catalog.lineage(id).map(|it| own[it.index()]);
            let said = lineage().find(|it| !matches!(it, Claim::None | Claim::Locks));
            said.or_else(|| lineage().find(|it| *it == Claim::Locks))
                .unwrap_or_default()
        };
        claims.of_types = catalog.types.indices().map(inherited).collect();
        claims
    }

    /// What the table says of the type or of its nearest ancestor.
    pub(crate) fn is_thread_safe(&self, id: TypeId) -> Option<bool> {
        let catalog = &self.catalog;
        catalog.lineage(id).find_map(|id| {
            let listed = catalog.library_id(id);
            let listed = listed.or_else(|| catalog.library_id(catalog.types[id].twin?))?;
            catalog.library.types[listed].thread_safe
        })
    }

    fn claim(&self, id: TypeId, claims: &Claims) -> Claim {
        let (catalog, library) = (&self.catalog, self.catalog.library);
        let Some(declared) = catalog.declaration(id) else {
            return Claim::None;
        };
        let twin = catalog.types[id].twin.and_then(|it| catalog.library_id(it));
        let marks = || declared.attributes.iter();
        let mut members = catalog.types[id].members.iter();
        let guarded = declared
            .fields
            .iter()
            .filter(|it| !it.attributes.is_empty());
        let mut fields = guarded.filter_map(|it| catalog.field(id, it.name));
        match twin.and_then(|it| library.types[it].thread_safe) {
            Some(true) => Claim::Trusted,
            Some(false) => Claim::NotThreadSafe,
            None if marks().any(|it| library.not_thread_safe.contains(it)) => Claim::NotThreadSafe,
            None if marks().any(|it| library.thread_safe.contains(it)) => Claim::ThreadSafe,
            None if members.any(|key| self.locks(*key) || claims.safe_functions.contains(key)) => {
                Claim::Locks
            }
            None if fields.any(|it| claims.guarded_fields.contains(&it)) => Claim::Locks,
            None => Claim::None,
        }
    }

    fn asks_for_holder(&self, key: FunctionKey) -> bool {
        let (catalog, summary) = (&self.catalog, &self.summaries[key]);
        let body = &catalog.workspace.function(catalog.functions[key].at).body;
        summary.statements.iter().any(|it| {
            matches!(&it.flow, Flow::Call(call) if !matches!(call.target, Target::Function(_)))
                && body
                    .instructions
                    .get(it.at)
                    .and_then(|it| it.op.method())
                    .is_some_and(|(_, name)| catalog.library.holder_tests.contains(&name))
        })
    }
}
