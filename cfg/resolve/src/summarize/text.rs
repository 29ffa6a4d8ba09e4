//! The calls that turn an object into text: `toString` in a concatenation, `fmt` in a format macro.

use super::{Summarizer, Value};
use crate::{FunctionKey, Ty};
use threadchart_ir::{Language, Name};

impl Summarizer<'_, '_> {
    pub(super) fn show(&mut self, value: &Value) {
        let (catalog, source) = (self.catalog, &self.catalog.workspace.files[self.file]);
        let class = catalog.content(&value.ty).head();
        let Some(class) =
            class.filter(|&it| value.var().is_some() && catalog.library_id(it).is_none())
        else {
            return;
        };
        let shows = match self.language {
            // Concatenations are everywhere, so only one that locks is worth a call.
            Language::Java => {
                let mut own = catalog.own_methods(class, Name::from("toString")).iter();
                own.find(|&&key| self.takes_monitor(key))
            }
            Language::Rust => {
                let written = self.function.body.instructions[self.at]
                    .span
                    .text(&source.text);
                let wanted = if written.contains("?}") {
                    "Debug"
                } else {
                    "Display"
                };
                let mut own = catalog.own_methods(class, Name::from("fmt")).iter();
                own.find(|&&key| matches!(catalog.functions[key].of_trait, Some(Ty::Foreign { name, .. }) if name == wanted))
                    .filter(|_| written.contains('"'))
            }
        };
        if let Some(&key) = shows {
            self.function_call(&[key], Some(value), &[]);
        }
    }

    fn takes_monitor(&self, key: FunctionKey) -> bool {
        let function = self
            .catalog
            .workspace
            .function(self.catalog.functions[key].at);
        crate::interface::takes_monitor(&function.body)
    }
}
