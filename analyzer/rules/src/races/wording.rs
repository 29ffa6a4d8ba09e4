//! Puts a datum, and a thread's way to it, into words.

use super::Search;
use super::ways::Way;
use crate::route::Route;
use threadchart_pcfg::{Datum, Step, Trace};

impl Search<'_> {
    /// `Type.field`, or the variable that the collection or the atomic is in.
    pub fn name_of(&self, datum: &Datum) -> String {
        let declarations = &self.pcfg.declarations;
        let Some(field) = datum.field.map(|it| &declarations.fields[it]) else {
            let named = datum.accesses.iter().find_map(|access| {
                let local = self.pcfg.summary(access.at.0).variables[access.var?].local?;
                self.pcfg.local_name(access.at.0, local)
            });
            return named.map_or_else(|| "a shared value".to_owned(), |it| it.to_string());
        };
        match field.owner.map(|it| declarations.types[it].name) {
            Some(owner) if !owner.is_empty() => format!("{owner}.{}", field.name),
            _ => field.name.to_string(),
        }
    }

    pub fn declaration(&self, datum: &Datum) -> Step {
        let how = if datum.field.is_some() {
            "declared"
        } else {
            "made"
        };
        let message = format!("`{}` is {how} here", self.name_of(datum));
        Step::note(datum.object.created, message)
    }

    pub fn trace(&self, way: &Way, acts: String) -> Trace {
        let route = Route {
            thread: way.thread(),
            calls: way.climb.calls.iter().rev().copied().collect(),
        };
        self.cx.trace(Some(&route), &[], way.access.at, acts)
    }
}
