//! Probes for what happens within one function.
//!
//! The front ends say where code can go: the [`Hook`]s. Most requirements lie straight after one, and
//! are met when it runs. For the rest, [`segments`] works out what must have happened between one
//! hook and the next, and a local variable remembers which hook came last. Other variables remember
//! the definition that a variable has, and the way taken through a decision.

mod actions;
mod evaluations;
mod java;
mod lanes;
mod messages;
mod room;
mod rust;
mod segments;
mod targets;
mod text;

use crate::draft::{Draft, Reason};
use crate::tags::Tags;
use actions::Program;
use lanes::{Lanes, Points};
use messages::Messages;
use rustc_hash::{FxHashMap, FxHashSet};
use segments::Segments;
use targets::Targets;
use threadchart_criteria::{Aim, Evaluation, Requirement, RequirementId};
use threadchart_ir::{
    Anatomy, FunctionId, Hook, HookForm, Language, LocalId, Obstacle, SourceFile, Span, SyntaxGap,
};

const NO_PLACE: &str = "no probe can be placed in its function";
const UNSEEN: &str = "no probe can be placed where it would tell this from other ways";
const TOO_LARGE: &str = "its method would grow too large for a class file";
const SET_BY_CLOSURE: &str = "a closure assigns its variable";
const SHARED_TEXT: &str = "a macro uses its text in more than one function";

/// What a probe shows when it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Credit {
    Requirement(RequirementId),
    /// With the id of its decision.
    Evaluation(RequirementId, Evaluation),
}

pub fn anatomy<'a>(draft: &Draft<'a>, function: FunctionId) -> Result<&'a Anatomy, Reason> {
    if draft.sharing_text.contains(&function) {
        return Err(SHARED_TEXT.into());
    }
    let file = draft.file;
    let function = &file.ir.functions[function];
    let anatomy = function.body.anatomy.as_deref().ok_or(NO_PLACE)?;
    // The parser's recovery may have moved what is near an error.
    let body = anatomy.scopes.iter().copied().reduce(Span::to);
    let body = body.unwrap_or(function.span);
    let is_inside = |gap: &SyntaxGap| gap.span.start <= body.end && body.start <= gap.span.end;
    match (file.ir.gaps.iter()).any(|gap| gap.is_syntax_error() && is_inside(gap)) {
        true => Err(Obstacle::SyntaxError.reason().into()),
        false => Ok(anatomy),
    }
}

/// The hook that runs before anything else of the function's body.
pub fn entry_hook<'a>(draft: &Draft<'a>, function: FunctionId) -> Result<&'a Hook, Reason> {
    let anatomy = anatomy(draft, function)?;
    let is_entry = |hook: &&Hook| match hook.form {
        HookForm::Before => anatomy.scopes.first() == Some(&hook.span),
        HookForm::BeforeValue | HookForm::BeforeArgument => true,
        HookForm::BeforeCall => java::gives_value(draft, function).is_some(),
        _ => false,
    };
    (anatomy.hooks.iter().find(is_entry)).ok_or_else(|| why_unseen(anatomy))
}

/// Places the probes of a file, and gives the requirements that cannot be measured.
pub fn place(
    draft: &mut Draft,
    tags: &Tags,
    requirements: &[&Requirement],
) -> Vec<(RequirementId, Reason)> {
    let mut by_function = FxHashMap::<FunctionId, Vec<&Requirement>>::default();
    for &requirement in requirements {
        let functions = requirement.aim.iter().flat_map(|aim| aim.functions());
        for function in functions.filter(|it| it.file == draft.id) {
            let own = by_function.entry(function.function).or_default();
            own.push(requirement);
        }
    }
    let (mut unmeasured, set_by_closures) = (Vec::new(), set_by_closures(draft.file));
    for function in draft.file.ir.functions.indices() {
        let mut own = by_function.remove(&function).unwrap_or_default();
        let blurred = own.extract_if(.., |it| {
            matches!(it.aim.as_deref(), Some(Aim::Carry { variable, .. })
                if set_by_closures.contains(&(function, *variable)))
        });
        unmeasured.extend(blurred.map(|it| (it.id, SET_BY_CLOSURE.into())));
        match place_in_function(draft, tags, function, &own) {
            Ok(unseen) => unmeasured.extend(unseen),
            Err(reason) => unmeasured.extend(own.iter().map(|it| (it.id, reason.clone()))),
        }
    }
    unmeasured
}

fn place_in_function(
    draft: &mut Draft,
    tags: &Tags,
    function: FunctionId,
    requirements: &[&Requirement],
) -> Result<Vec<(RequirementId, Reason)>, Reason> {
    let anatomy = anatomy(draft, function)?;
    let body = &draft.file.ir.functions[function].body;
    let is_usable = |hook: &Hook| {
        hook.form != HookForm::BeforeCall || java::gives_value(draft, function).is_some()
    };
    let points = Points::new(anatomy, is_usable);
    let (mut kept, mut unmeasured) = (requirements.to_vec(), Vec::new());
    loop {
        let (program, unseen) = program_for(draft, tags, function, &points, &kept);
        if kept.is_empty()
            || draft.file.language != Language::Java
            || room::suffices(body, anatomy, &points, &program)
        {
            text::write(draft, function, anatomy, &points, program);
            unmeasured.extend(unseen.into_iter().map(|id| (id, why_unseen(anatomy))));
            return Ok(unmeasured);
        }
        // Statements and decisions are given up last.
        let has_others = kept.iter().any(|it| !it.criterion.needs_anatomy());
        let dropped = kept.extract_if(.., |it| !(has_others && it.criterion.needs_anatomy()));
        unmeasured.extend(dropped.map(|it| (it.id, TOO_LARGE.into())));
    }
}

/// Also gives the requirements that it cannot show to be met.
fn program_for(
    draft: &Draft,
    tags: &Tags,
    function: FunctionId,
    points: &Points,
    requirements: &[&Requirement],
) -> (Program, Vec<RequirementId>) {
    let mut program = Program::new(points);
    if requirements.is_empty() {
        return (program, Vec::new());
    }
    let (workspace, at) = (&draft.pcfg.workspace, draft.function(function));
    let body = &workspace.function(at).body;
    let mut targets = Targets::new(body, requirements);
    evaluations::track(requirements, points, &mut targets, &mut program);
    let mut messages = Messages::new(workspace, at, tags, requirements, &mut targets);
    let segments = Segments::new(&Lanes::new(body, points, &targets), points, &targets);
    program.observe(points, &targets, &segments);
    messages.observe(points, &targets, &segments, &mut program);
    program.lay_trail(points, &segments);
    let mut unseen = program.unseen(requirements);
    unseen.extend(messages.unseen());
    (program, unseen)
}

fn why_unseen(anatomy: &Anatomy) -> Reason {
    match anatomy.obstacle {
        Some(obstacle) => obstacle.reason().into(),
        None if anatomy.hooks.is_empty() => NO_PLACE.into(),
        None => UNSEEN.into(),
    }
}

/// The variables whose last definition their own function cannot know.
fn set_by_closures(file: &SourceFile) -> FxHashSet<(FunctionId, LocalId)> {
    let functions = &file.ir.functions;
    let captured = |&(function, local): &(FunctionId, LocalId)| {
        let function = &functions[function];
        function
            .enclosing
            .zip(function.body.locals.get(local)?.captures)
    };
    let set = functions.iter_enumerated().flat_map(|(id, function)| {
        let instructions = function.body.instructions.iter();
        instructions.filter_map(move |it| Some((id, it.op.dest()?)))
    });
    set.flat_map(|it| std::iter::successors(captured(&it), captured))
        .collect()
}

/// The functions that have a hook in common with another, where a probe could not tell them apart.
pub fn sharing_text(file: &SourceFile) -> FxHashSet<FunctionId> {
    let (mut owners, mut shared) = (FxHashMap::default(), FxHashSet::default());
    for (id, function) in file.ir.functions.iter_enumerated() {
        for hook in function.body.anatomy.iter().flat_map(|it| &it.hooks) {
            let owner = *owners.entry((hook.span, hook.form)).or_insert(id);
            if owner != id {
                shared.extend([owner, id]);
            }
        }
    }
    shared
}
