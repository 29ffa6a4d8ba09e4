//! Probes on `synchronized`, `wait` and `notify`.

use super::calls::{Call, Receiver};
use super::watcher::{Step, Watcher};
use crate::insertions::Layer;
use threadchart_ir::{Flags, ScopeKind, Span};
use threadchart_pcfg::ObjectKind;

impl Watcher<'_, '_> {
    /// Every section is watched, since one that is missed would join its two neighbours.
    pub fn watch_section(&mut self, step: &Step) {
        let at = step.instruction.at;
        let keyword = self.tokens.at(at);
        let close = self.tokens.partner(keyword + 1, "(");
        let section = match close {
            Some(close) => self.block_section(keyword, close),
            None => self.method_section(step),
        };
        match section {
            Some((monitor, block)) => {
                let (site, monitor) = (self.site(at), self.disguised(&monitor));
                match close {
                    Some(close) => self.gate_block(site, self.tokens.stretch(keyword + 1, close)),
                    None => self.gate_method(site, keyword, &monitor, block),
                }
                // Inside the mark of a task, since the section belongs to that task.
                self.enclose(
                    block,
                    Layer::Variables,
                    &format!("enter({site},{monitor})"),
                    "leave",
                );
            }
            None => self.give_up(at, "no probe can name its monitor"),
        }
    }

    /// Keeps the monitor in a variable, and gives that with the block.
    fn block_section(&mut self, keyword: usize, close: usize) -> Option<(String, Span)> {
        let tokens = &self.tokens;
        let end = tokens.partner(close + 1, "{")?;
        let (whole, lock) = (
            tokens.stretch(keyword, end),
            tokens.stretch(keyword + 1, close),
        );
        let (block, monitor) = (
            tokens.stretch(close + 1, end),
            format!("$tcm{}", whole.start),
        );
        let declaration = format!("{{{}Object {monitor};", self.draft.java_lang);
        self.draft
            .wrap(whole, Layer::Operation, declaration, "}".to_owned());
        self.draft
            .wrap(lock, Layer::Braces, format!("({monitor}="), ")".to_owned());
        Some((monitor, block))
    }

    fn method_section(&self, step: &Step) -> Option<(String, Span)> {
        let monitor = match self.draft.file.ir.scopes[step.function.scope].kind {
            ScopeKind::Type(class) if step.function.flags.contains(Flags::STATIC) => {
                self.class_name(class)? + ".class"
            }
            _ => "this".to_owned(),
        };
        Some((monitor, self.block_of(step.function)?))
    }

    /// These methods are final, so the call is renamed to one of the stub's.
    pub fn watch_wait_or_notify(&mut self, call: &Call) {
        let is_known = call.acts_on(ObjectKind::Condition);
        let method = match call.arity {
            _ if call.is_redeclared => return,
            Some(0) | None if call.is("notify notifyAll") => "notifying",
            Some(0) if call.is("wait") => "waiting",
            _ if call.is("wait/0 wait/1 wait/2") && is_known => "waiting",
            _ => return,
        };
        let name = self.tokens.span(self.tokens.at(call.at));
        let qualifier = match call.receiver {
            // No class has these as static methods, so a name before a dot is a value.
            Receiver::Written(span) | Receiver::Type(span) if call.arity.is_some() => {
                let site = self.site(call.at);
                self.pass(span, method, site);
                String::new()
            }
            Receiver::Written(_) => {
                self.watch_receiver(call, method);
                String::new()
            }
            Receiver::Implied(_) | Receiver::None => {
                let site = self.site(call.at);
                format!("{}.{method}({site},this).", self.stub)
            }
            _ => return self.give_up(call.at, "no probe can name its monitor"),
        };
        self.draft
            .wrap(name, Layer::Operation, qualifier + "$", String::new());
    }
}
