//! The gates that only a steered copy has. Other operations are held in their probes.

use super::calls::Call;
use super::watcher::{Step, Watcher};
use crate::insertions::{Layer, Number};
use threadchart_ir::{Op, Span};

impl<'a> Watcher<'_, 'a> {
    pub fn gate_block(&mut self, site: Number, monitor: Span) {
        if self.draft.gates.is_some() {
            let before = format!("{}.gate({site},", self.stub);
            self.draft.wrap(monitor, Layer::Hook, before, ")".into());
        }
    }

    /// Nothing can run before the entry of a synchronized method, so its body takes the monitor.
    pub fn gate_method(&mut self, site: Number, keyword: usize, monitor: &str, body: Span) {
        let text = &self.draft.file.text;
        // The modifier is part of the version that Java works out for a class that names none.
        let is_in_serial_form = text.contains("Serializable") && !text.contains("serialVersionUID");
        if self.draft.gates.is_none()
            || is_in_serial_form
            || self.tokens.text(keyword) != "synchronized"
        {
            return;
        }
        let keyword = self.tokens.span(keyword);
        (self.draft).wrap(keyword, Layer::Operation, "/*".into(), "*/".into());
        let before = format!("{{synchronized({}.gate({site},{monitor}))", self.stub);
        self.draft.wrap(body, Layer::Variables, before, "}".into());
    }

    /// For those that are asked for, and have no probe yet.
    pub fn gate_accesses(&mut self, steps: &[Step<'a>]) {
        let is_wanted = |step: &Step| self.draft.lacks_gate(step.instruction.at);
        let wanted: Vec<_> = steps.iter().filter(|it| is_wanted(it)).collect();
        if wanted.is_empty() {
            return;
        }
        self.watch_fields(steps, |at| wanted.iter().any(|it| it.instruction.at == at));
        for step in wanted {
            match (&step.instruction.op, Call::new(self, step)) {
                _ if !self.draft.lacks_gate(step.instruction.at) => {}
                (Op::Next { .. }, _) => drop(self.watch_loop(step)),
                (_, Some(call)) if call.has_value_receiver() && call.arity.is_some() => {
                    self.disturb(&call);
                }
                _ => {}
            }
        }
    }
}
