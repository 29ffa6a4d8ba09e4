//! Control-flow probes in Java.

use super::actions::Slot;
use super::text::{Around, Code, Dialect};
use crate::draft::Draft;
use threadchart_ir::{
    Braces, Callee, Flags, Function, FunctionId, FunctionKind, Hook, HookForm, Op, Place,
    SourceFile, Span, TypeRef,
};

pub struct Java<'a> {
    text: &'a str,
    stub: String,
    java_lang: &'static str,
    /// An array, because a guard may not assign to a variable. No lambda may hide another's.
    slots: String,
    modifier: &'static str,
    call_gives_value: bool,
}

/// Whether the call that is a lambda's body gives a value, if the methods that it can mean agree.
pub fn gives_value(draft: &Draft, lambda: FunctionId) -> Option<bool> {
    let body = &draft.file.ir.functions[lambda].body;
    let Op::Call {
        callee, arguments, ..
    } = &body.instructions.last()?.op
    else {
        return None;
    };
    let (owner, name) = match *callee {
        Callee::Named(path) => (None, path.name),
        Callee::Method { receiver, name } => {
            let mut ops = body.instructions.iter().map(|it| &it.op);
            match ops.find(|op| op.dest() == Some(receiver))? {
                Op::Read {
                    place: Place::Named(path),
                    ..
                } => (Some(path.name), name),
                _ => return None,
            }
        }
        _ => return None,
    };
    let fits = |file: &SourceFile, it: &Function| {
        (it.name, it.kind) == (name, FunctionKind::Named)
            && (it.body.parameters.len() == arguments.len() || it.flags.contains(Flags::VARIADIC))
            && owner.is_none_or(|owner| file.ir.owner_name(it) == Some(owner))
    };
    let is_candidate = |file: &&SourceFile| {
        std::ptr::eq(*file, draft.file)
            || owner.is_some_and(|it| {
                file.path
                    .file_stem()
                    .is_some_and(|stem| stem == it.as_str())
            })
    };
    let files = draft.pcfg.workspace.files.iter().filter(is_candidate);
    let mut answers = files.flat_map(|file| {
        let methods = file.ir.functions.iter().filter(move |it| fits(file, it));
        methods.map(|it| {
            let result = it.result.map(|it| &file.ir.type_refs[it]);
            !matches!(result, Some(TypeRef::Primitive(name)) if *name == "void")
        })
    });
    let first = answers.next()?;
    answers.all(|it| it == first).then_some(first)
}

impl<'a> Java<'a> {
    pub fn new(draft: &Draft<'a>, function: FunctionId) -> Self {
        let own = &draft.file.ir.functions[function];
        let mut hooks = own.body.anatomy.iter().flat_map(|it| &it.hooks);
        Self {
            text: &draft.file.text,
            stub: crate::java::stub_name(draft),
            java_lang: draft.java_lang,
            slots: format!("$tc{}", function.raw()),
            modifier: if own.kind == FunctionKind::StaticInitializer {
                "static"
            } else {
                ""
            },
            call_gives_value: hooks.any(|it| it.form == HookForm::BeforeCall)
                && gives_value(draft, function) == Some(true),
        }
    }
}

fn statements(entry: &[String], code: &[Code]) -> String {
    let entry = entry.iter().map(|it| format!("if({it}){{}}"));
    let code = code.iter().map(|it| match &it.guard {
        Some(guard) => format!("if({guard}){{{};}}", it.text),
        None => format!("{};", it.text),
    });
    entry.chain(code).collect()
}

/// The same as an expression that is true.
fn truth(entry: &[String], code: &[Code]) -> String {
    let code = code.iter().map(|it| {
        let done = if it.is_assignment {
            format!("({})>=0", it.text)
        } else {
            it.text.clone()
        };
        match &it.guard {
            Some(guard) => format!("({guard}?{done}:true)"),
            None => done,
        }
    });
    let parts: Vec<_> = entry
        .iter()
        .map(|it| format!("({it})"))
        .chain(code)
        .collect();
    parts.join("&&")
}

impl Dialect for Java<'_> {
    fn slot(&self, slot: Slot) -> String {
        format!("{}[{}]", self.slots, slot.0)
    }

    fn call(&self, function: &str, arguments: &str) -> String {
        let function = if function == "hit" { "h" } else { function };
        format!("{}.{function}({arguments})", self.stub)
    }

    fn wide(&self, number: &str) -> String {
        let is_literal = number.starts_with(|it: char| it.is_ascii_digit());
        format!("{number}{}", if is_literal { "L" } else { "" })
    }

    fn narrow(&self, number: &str) -> String {
        format!("(int){number}")
    }

    fn only_if(&self, test: &str, value: &str) -> String {
        format!("({test}?{value}:0L)")
    }

    fn given(&self, value: &str) -> (String, String) {
        let name = format!("{}g", self.slots);
        let declaration = format!("final long {name}={value};");
        (name, declaration)
    }

    fn scope(&self, slots: u32, exit: &[Code], trail: Option<Slot>) -> Around {
        let (name, ending) = (&self.slots, statements(&[], exit));
        let java_lang = self.java_lang;
        let declaration = format!("final int[] {name}=new int[{slots}];");
        match trail.filter(|_| !exit.is_empty()).map(|it| self.slot(it)) {
            Some(trail) => (
                format!("{declaration}try{{"),
                format!(
                    "}}catch(final {java_lang}Throwable {name}t){{{trail}=0;throw {name}t;}}finally{{{ending}}}"
                ),
            ),
            None => (declaration, String::new()),
        }
    }

    fn hook(&self, hook: &Hook, entry: &[String], code: &[Code]) -> Around {
        let (run, truth) = (statements(entry, code), truth(entry, code));
        let after = |text| (String::new(), text);
        match hook.form {
            HookForm::Before => (run, String::new()),
            HookForm::AfterField
            | HookForm::AfterConstants {
                has_semicolon: true,
            } => after(format!("{}{{{run}}}", self.modifier)),
            HookForm::AfterConstants { .. } => after(format!(";static{{{run}}}")),
            HookForm::Matched => ("(".to_owned(), format!("&&{truth})")),
            HookForm::BeforeArgument => (
                format!("({truth}?"),
                format!(":{})", hook.span.text(self.text)),
            ),
            HookForm::BeforeCall if !self.call_gives_value => (format!("{{{run}"), ";}".to_owned()),
            HookForm::BeforeValue | HookForm::BeforeCall => {
                (format!("{}.v({truth},", self.stub), ")".to_owned())
            }
            _ => after(run),
        }
    }

    /// The literals keep what the compiler knows to be assigned when the condition is true or false.
    fn outcomes(&self, _: HookForm, [failed, held]: [&[Code]; 2]) -> Around {
        let giving = |code: &[Code], joint, value| match code {
            [] => format!("{value}"),
            _ => format!("{}{joint}{value}", truth(&[], code)),
        };
        (
            "((".to_owned(),
            format!(
                ")?{}:{})",
                giving(held, "||", true),
                giving(failed, "&&", false)
            ),
        )
    }

    fn braces(&self, braces: Braces, _: Span) -> [Around; 2] {
        let (keyword, end) = match braces {
            Braces::Return => ("return ", ";"),
            Braces::Yield => ("yield ", ""),
            _ => ("", ""),
        };
        [("{", "}"), (keyword, end)].map(|(before, after)| (before.to_owned(), after.to_owned()))
    }
}
