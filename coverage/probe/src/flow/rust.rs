//! Control-flow probes in Rust.

use super::actions::Slot;
use super::text::{Around, Code, Dialect, plain_hit};
use crate::draft::Platform;
use crate::insertions::Number;
use crate::rust::RUNTIME;
use threadchart_ir::{Braces, Hook, HookForm, Span};
use threadchart_pcfg::tokens;

pub struct Rust<'a> {
    text: &'a str,
    platform: Platform,
}

impl<'a> Rust<'a> {
    pub fn new(text: &'a str, platform: Platform) -> Self {
        Self { text, platform }
    }

    /// Source on one line, without its comments.
    fn one_line(&self, span: Span) -> String {
        let mut line = String::new();
        for token in tokens(span.text(self.text)) {
            if token.spaced && token.text != "." && !line.is_empty() {
                line.push(' ');
            }
            line.push_str(token.text);
        }
        line
    }
}

fn statements(code: &[Code]) -> String {
    let code = code.iter().map(|it| match &it.guard {
        Some(guard) => format!("if {guard}{{{};}}", it.text),
        None => format!("{};", it.text),
    });
    code.collect()
}

impl Dialect for Rust<'_> {
    fn slot(&self, slot: Slot) -> String {
        format!("__tc.0[{}]", slot.0)
    }

    fn call(&self, function: &str, arguments: &str) -> String {
        format!("{RUNTIME}::{function}({arguments})")
    }

    /// A constant keeps a target's probe short at every level of optimisation.
    fn hit(&self, number: Number, way: Option<Slot>) -> String {
        match (self.platform, way) {
            (Platform::Host, _) => plain_hit(self, number, way),
            (Platform::Target, None) => format!("{RUNTIME}::hit::<{number}>()"),
            (_, Some(way)) => self.call("hit_among", &format!("{number},{}", self.slot(way))),
        }
    }

    fn wide(&self, number: &str) -> String {
        format!("({number} as u64)")
    }

    fn narrow(&self, number: &str) -> String {
        format!("{number} as u32")
    }

    fn only_if(&self, test: &str, value: &str) -> String {
        format!("(if {test}{{{value}}}else{{0}})")
    }

    fn given(&self, value: &str) -> (String, String) {
        ("__tc_given".to_owned(), format!("let __tc_given={value};"))
    }

    fn scope(&self, slots: u32, exit: &[Code], _: Option<Slot>) -> Around {
        let value = match exit {
            [] => format!("([0u32;{slots}],)"),
            _ => format!(
                "{RUNTIME}::Returning([0u32;{slots}],|__tc|{{{}}})",
                statements(exit)
            ),
        };
        (format!("let mut __tc={value};"), String::new())
    }

    /// A block can bear a `cfg`, and any comment that was meant for the statement after it.
    fn hook(&self, hook: &Hook, entry: &[String], code: &[Code]) -> Around {
        let run = statements(code);
        let after = |text| (String::new(), text);
        match hook.form {
            HookForm::Before => {
                let conditions = hook.attributes.iter().map(|&it| self.one_line(it));
                let conditions: String = conditions.collect();
                (
                    format!("{}{conditions}{{{run}}};", entry.concat()),
                    String::new(),
                )
            }
            HookForm::Matched => after(format!("&&{{{run}true}}")),
            _ => after(format!("{{{run}}};")),
        }
    }

    /// Unlike an `if`, a `match` leaves temporaries to end where they did.
    fn outcomes(&self, form: HookForm, code: [&[Code]; 2]) -> Around {
        let [failed, held] = code.map(statements);
        match form {
            HookForm::Tried { .. } => (
                "(match(".to_owned(),
                format!(
                    "){{__tc_value=>{{if {RUNTIME}::goes_on(&__tc_value){{{held}}}else{{{failed}}}__tc_value}}}})"
                ),
            ),
            HookForm::Compared { .. } => (
                format!("*{RUNTIME}::compared(&("),
                format!("),|__tc_holds|if __tc_holds{{{held}}}else{{{failed}}})"),
            ),
            _ => (
                "(match(".to_owned(),
                format!("){{true=>{{{held}true}}false=>{{{failed}false}}}})"),
            ),
        }
    }

    fn braces(&self, braces: Braces, span: Span) -> [Around; 2] {
        if braces == Braces::Message {
            let message = format!("assertion failed: {}", self.one_line(span));
            return [(String::new(), format!(",{message:?}")), Around::default()];
        }
        [("{", "}"), ("(", ")")].map(|(before, after)| (before.to_owned(), after.to_owned()))
    }
}
