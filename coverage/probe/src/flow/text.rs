//! Puts a function's probes into its text.

use super::actions::{Program, Slot, Step, Term, mark};
use super::lanes::Points;
use super::{entry_hook, java, rust};
use crate::draft::{Draft, Meaning};
use crate::insertions::{Layer, Number};
use std::collections::BTreeMap;
use threadchart_ir::{Anatomy, Braces, FunctionId, Hook, HookForm, Language, Span};

/// One thing that a probe does, as an expression of the language.
pub struct Code {
    pub guard: Option<String>,
    pub text: String,
    /// Else it is a call.
    pub is_assignment: bool,
}

/// The text before a span, and the text after it.
pub type Around = (String, String);

/// How one language says what probes do.
pub trait Dialect {
    fn slot(&self, slot: Slot) -> String;
    fn call(&self, function: &str, arguments: &str) -> String;
    /// Passes the probe with this number, or the one that the slot chooses from there on.
    fn hit(&self, number: Number, way: Option<Slot>) -> String {
        plain_hit(self, number, way)
    }
    /// A 64-bit number, from one of 32 bits or from a literal.
    fn wide(&self, number: &str) -> String;
    fn narrow(&self, number: &str) -> String;
    /// `value` if the test holds, else 0.
    fn only_if(&self, test: &str, value: &str) -> String;
    /// The name of the tag that the caller offered, and its declaration with this value.
    fn given(&self, value: &str) -> (String, String);
    /// Declares the slots, and has `exit` run when the scope is left without an exception.
    fn scope(&self, slots: u32, exit: &[Code], trail: Option<Slot>) -> Around;
    /// `entry` is what [`Draft::on_entry`] was given.
    fn hook(&self, hook: &Hook, entry: &[String], code: &[Code]) -> Around;
    /// Encloses a condition or the operand of a `?` or an assertion, with the code for false and for true.
    fn outcomes(&self, form: HookForm, code: [&[Code]; 2]) -> Around;
    /// What stands outside all other insertions at the span, and what stands inside the hooks.
    fn braces(&self, braces: Braces, span: Span) -> [Around; 2];
}

pub fn write(
    draft: &mut Draft,
    function: FunctionId,
    anatomy: &Anatomy,
    points: &Points,
    program: Program,
) {
    let dialect: Box<dyn Dialect> = match draft.file.language {
        Language::Java => Box::new(java::Java::new(draft, function)),
        Language::Rust => Box::new(rust::Rust::new(&draft.file.text, draft.platform)),
    };
    let entry = entry_hook(draft, function).ok();
    let entry_code = draft.entry_code.remove(&function).unwrap_or_default();
    let (slots, trail, claims) = (program.slots, program.trail, program.claims);
    let mut exit = Vec::new();
    let mut outcomes = BTreeMap::<_, [Vec<Code>; 2]>::new();
    let mut hooks = Vec::new();
    for (point, actions) in points.all.iter().zip(program.actions) {
        let code = actions.into_iter().map(|action| {
            let guard = action.after.zip(trail);
            let guard =
                guard.map(|(point, trail)| format!("{}=={}", dialect.slot(trail), mark(point)));
            let is_assignment =
                matches!(action.step, Step::Set(..) | Step::Add(..) | Step::Take(..));
            let text = step_text(draft, &*dialect, action.step);
            Code {
                guard,
                text,
                is_assignment,
            }
        });
        let code: Vec<_> = code.collect();
        let Some(hook) = point.hook else {
            exit = code;
            continue;
        };
        let is_entry = entry.is_some_and(|it| std::ptr::eq(it, hook));
        let first = if is_entry { &entry_code[..] } else { &[] };
        let (form, value) = match hook.form {
            _ if code.is_empty() && first.is_empty() => continue,
            HookForm::Outcome(value) => (HookForm::Outcome(true), value),
            HookForm::Tried { goes_on } => (HookForm::Tried { goes_on: true }, goes_on),
            HookForm::Compared { holds } => (HookForm::Compared { holds: true }, holds),
            _ => {
                hooks.push((hook, dialect.hook(hook, first, &code)));
                continue;
            }
        };
        outcomes.entry((hook.span, form)).or_default()[usize::from(value)] = code;
    }
    if hooks.is_empty() && outcomes.is_empty() && exit.is_empty() {
        return;
    }
    let mut wrap = |span, layer, (before, after): Around| draft.wrap(span, layer, before, after);
    let mut braces = anatomy.braces.clone();
    braces.sort_unstable();
    braces.dedup();
    for (span, kind) in braces {
        let [outer, inner] = dialect.braces(kind, span);
        wrap(span, Layer::Braces, outer);
        wrap(span, Layer::Value, inner);
    }
    for (&scope, key) in anatomy.scopes.iter().zip(claims) {
        let (_, declaration) = dialect.given(&dialect.call("claim", &key.to_string()));
        wrap(scope, Layer::Variables, (declaration, String::new()));
    }
    for &scope in anatomy.scopes.iter().filter(|_| slots > 0) {
        wrap(scope, Layer::Variables, dialect.scope(slots, &exit, trail));
    }
    for (hook, text) in hooks {
        wrap(hook.span, layer_of(hook.form), text);
    }
    for ((span, form), [failed, held]) in outcomes {
        wrap(
            span,
            layer_of(form),
            dialect.outcomes(form, [&failed, &held]),
        );
    }
}

pub fn plain_hit(dialect: &(impl Dialect + ?Sized), number: Number, way: Option<Slot>) -> String {
    let more = way.map_or(String::new(), |it| format!("+{}", dialect.slot(it)));
    dialect.call("hit", &format!("{number}{more}"))
}

fn layer_of(form: HookForm) -> Layer {
    match form {
        HookForm::Outcome(_) | HookForm::Matched | HookForm::Tried { .. } => Layer::Condition,
        _ => Layer::Hook,
    }
}

fn step_text(draft: &mut Draft, dialect: &dyn Dialect, step: Step) -> String {
    match step {
        Step::Hit(credits) => dialect.hit(draft.number(Meaning::Flow(credits)), None),
        Step::HitOneOf(slot, table) => {
            let numbers = table.into_iter().map(|it| draft.number(Meaning::Flow(it)));
            let numbers: Vec<_> = numbers.collect();
            dialect.hit(numbers[0], Some(slot))
        }
        Step::Set(slot, value) => format!("{}={value}", dialect.slot(slot)),
        Step::Add(slot, value) => format!("{}+={value}", dialect.slot(slot)),
        Step::Offer(key, terms) => {
            let terms = terms.into_iter().map(|it| term_text(dialect, it));
            let tag = terms.fold(dialect.wide("0"), |all, it| format!("{all}|{it}"));
            dialect.call("offer", &format!("{key},{tag}"))
        }
        Step::Take(slot, key) => {
            let claim = |key: u32| dialect.narrow(&dialect.call("claim", &key.to_string()));
            let handle = key.map_or_else(|| dialect.call("received", ""), claim);
            format!("{}={handle}", dialect.slot(slot))
        }
        Step::Use(slot, credits) => {
            let number = draft.number(Meaning::Flow(credits));
            dialect.call("used", &format!("{},{number}", dialect.slot(slot)))
        }
        Step::Return(key, slot) => dialect.call(
            "offer",
            &format!("{key},{}", dialect.wide(&dialect.slot(slot))),
        ),
    }
}

fn term_text(dialect: &dyn Dialect, term: Term) -> String {
    let mut text = dialect.wide(&term.bits.to_string());
    if term.is_given {
        text = format!("({text}&{})", dialect.given("").0);
    }
    match term.only_if {
        Some((slot, number)) => {
            dialect.only_if(&format!("{}=={number}", dialect.slot(slot)), &text)
        }
        None => text,
    }
}
