//! The places at which the firmware sends a dump.
//!
//! A comment asks for one, so the source builds to the same bytes without threadchart.

use super::calls::sole_argument;
use super::{Crates, Drafts, Exclusions};
use crate::draft::Draft;
use crate::flow;
use crate::insertions::Layer;
use crate::rust::RUNTIME;
use threadchart_ir::{Instruction, Span};
use threadchart_pcfg::{DUMP, Directive, tokens};

const FORM: &str =
    "write `// threadchart: dump(semihosting)` or `// threadchart: dump(|line| send(line))`";
const PLACE: &str = "a dump can be asked for only where a statement of the firmware can begin";

#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct BadRequest {
    place: String,
    cause: &'static str,
}

#[derive(Default)]
pub struct Requests {
    pub count: usize,
    /// Some dump goes through the firmware's own code.
    pub has_sink: bool,
}

pub fn place(
    drafts: &mut Drafts,
    crates: &Crates,
    exclusions: &Exclusions,
    directives: &[Directive],
) -> Result<Requests, BadRequest> {
    let mut requests = Requests::default();
    for directive in directives
        .iter()
        .filter(|it| crates.is_on_target(it.at.file))
    {
        if let Some(words) = directive.after(DUMP) {
            let draft = &mut drafts[directive.at.file];
            let placed = requests.add_comment(draft, directive.at.offset, words);
            placed.map_err(|cause| BadRequest {
                place: draft.pcfg.workspace.describe(directive.at),
                cause,
            })?;
        }
    }
    for draft in drafts.iter_mut().filter(|it| exclusions.0[it.id].is_none()) {
        requests.add_exits(draft);
    }
    Ok(requests)
}

impl Requests {
    fn add_comment(&mut self, draft: &mut Draft, at: u32, words: &str) -> Result<(), &'static str> {
        let before = draft.file.text[..at as usize].trim_end_matches([' ', '\t']);
        let code = before.strip_suffix("//").filter(|it| !it.ends_with('/'));
        let start = code.ok_or(FORM)?.len() as u32;
        let inside = words
            .trim()
            .strip_prefix('(')
            .and_then(|it| it.strip_suffix(')'));
        let sink = inside
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .ok_or(FORM)?;
        if !can_begin_statement(draft, start) {
            return Err(PLACE);
        }
        // The closure's body is written out, so that it can await.
        let send = match sink.strip_prefix('|').map(|it| it.split_once('|')) {
            _ if sink == "semihosting" => None,
            Some(Some((name, body))) => Some(format!("let {name}=__tc_line;let _={body};")),
            Some(None) => return Err(FORM),
            None => Some(format!("let _=({sink})(__tc_line);")),
        };
        self.count += 1;
        self.has_sink |= send.is_some();
        let code = match send {
            Some(send) => format!(
                "{{let mut __tc_dump={RUNTIME}::sending();\
                 while let ::core::option::Option::Some(__tc_line)=__tc_dump.next_line(){{{send}}}}};"
            ),
            None => format!("{RUNTIME}::dump_by_semihosting();"),
        };
        draft.wrap(Span::new(start, start), Layer::Hook, code, String::new());
        Ok(())
    }

    /// A firmware that exits by semihosting has a debugger or an emulator to take a dump.
    fn add_exits(&mut self, draft: &mut Draft) {
        let file = draft.file;
        for (id, function) in file.ir.functions.iter_enumerated() {
            for instruction in &function.body.instructions {
                if crate::rust::callee_name(&instruction.op) == Some("exit")
                    && let Some(status) = sole_argument(&file.text, instruction, "exit")
                    && is_of_semihosting(draft, instruction)
                    && flow::entry_hook(draft, id).is_ok()
                {
                    draft.wrap(
                        status,
                        Layer::Argument,
                        format!("{RUNTIME}::exiting("),
                        ")".into(),
                    );
                    self.count += 1;
                }
            }
        }
    }
}

fn can_begin_statement(draft: &Draft, at: u32) -> bool {
    let functions = draft.file.ir.functions.iter_enumerated();
    let mut around = functions.filter(|it| it.1.span.contains(Span::new(at, at)));
    around.any(|(id, function)| {
        let before = tokens(Span::new(function.span.start, at).text(&draft.file.text));
        flow::entry_hook(draft, id).is_ok()
            && before
                .last()
                .is_some_and(|it| matches!(it.text, "{" | "}" | ";"))
    })
}

fn is_of_semihosting(draft: &Draft, call: &Instruction) -> bool {
    let mut path = tokens(call.span.text(&draft.file.text)).map(|it| it.text);
    let first = path.find(|it| *it != ":").unwrap_or_default();
    let imports = draft.file.ir.scopes.iter().flat_map(|it| &it.imports);
    let imports = imports.filter(|it| it.binds.is_some_and(|name| name == first));
    let mut origins = Vec::from_iter(imports.filter_map(|it| Some(it.path.first()?.as_str())));
    if origins.is_empty() {
        origins.push(first);
    }
    call.op.method().is_none() && origins.iter().all(|it| it.ends_with("semihosting"))
}
