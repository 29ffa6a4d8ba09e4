//! From a compiler's errors to the mutants that caused them.
//!
//! An error in a mutant's own copy discards it. Any other moves the suspects from their unit to
//! their function's body, where each error is in some copy, and from there to builds of their own.

use super::diagnostics::{Diagnostic, diagnostics, uncoloured};
use super::{Build, Purpose, Schema};
use crate::MutantId;
use crate::weave::{Piece, weave, woven};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{FileId, Location, Span};

/// What a compiler says of a copy when the switch is at fault, and the mutant alone may compile.
const OF_THE_SWITCH: [&str; 6] = [
    "arms have incompatible types",
    "temporary value dropped",
    "does not live long enough",
    "concrete type differs",
    "conditional expression",
    "too large",
];

/// javac reports only the first use of an unassigned variable, and so one mutant in each build.
const MOST_FAILURES_OF_A_FUNCTION: u32 = 3;

struct Complaint<'a> {
    /// In the original text. For inserted text, where it was inserted.
    offset: u32,
    /// The mutant in whose copy it is.
    mutant: Option<MutantId>,
    message: &'a str,
}

impl Schema<'_> {
    /// Takes the output of a failed build of [`Self::rewritings`]. False if it changes nothing.
    pub fn blame(&mut self, compiler_output: &str) -> bool {
        let output = uncoloured(compiler_output);
        if output.contains("error[E0015]") && self.restore_const() {
            self.number_sites();
            return true;
        }
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for diagnostic in diagnostics(&output) {
            if let Some(file) = self
                .file_named(diagnostic.path)
                .filter(|it| self.catalog.files.contains_key(it))
            {
                by_file.entry(file).or_default().push(diagnostic);
            }
        }
        let mut has_changed = false;
        for (file, diagnostics) in by_file {
            let mut by_member = BTreeMap::<_, Vec<_>>::new();
            for complaint in self.complaints(file, &diagnostics) {
                if let Some(member) = self.member_around(file, complaint.offset) {
                    by_member.entry(member).or_default().push(complaint);
                }
            }
            for (member, complaints) in by_member {
                has_changed |= self.answer(file, member, &complaints);
            }
        }
        self.number_sites();
        has_changed
    }

    /// Something that was not foreseen needs a `const fn` at compile time.
    fn restore_const(&mut self) -> bool {
        let before = self.bare.len();
        for (file, fittings) in &self.catalog.files {
            self.bare
                .extend(fittings.const_functions.iter().map(|it| (*file, *it)));
            for mutant in self.mutants_in(*file) {
                if fittings
                    .const_functions
                    .contains(&self.catalog.mutants[mutant].seat.member)
                {
                    self.states[mutant].unit = None;
                }
            }
        }
        self.bare.len() > before
    }

    fn complaints<'d>(&self, file: FileId, diagnostics: &[Diagnostic<'d>]) -> Vec<Complaint<'d>> {
        let (text, wraps) = (
            &self.pcfg.workspace.files[file].text,
            self.wraps(file, Purpose::Switching),
        );
        let pieces = weave(&wraps);
        let compiled = woven(text, Span::new(0, text.len() as u32), &pieces);
        let locate = |diagnostic: &Diagnostic<'d>| {
            let (offset, mutant) = origin(&pieces, diagnostic.offset_in(&compiled)? as u32);
            let message = diagnostic.message;
            Some(Complaint {
                offset,
                mutant,
                message,
            })
        };
        diagnostics.iter().filter_map(locate).collect()
    }

    fn member_around(&self, file: FileId, offset: u32) -> Option<Span> {
        let members = self
            .mutants_in(file)
            .map(|it| self.catalog.mutants[it].seat.member);
        let around = members.filter(|it| it.contains(Span::new(offset, offset)));
        // An error may be at the brace that is added after a function's own.
        let mut functions = [offset, offset.saturating_sub(1)].into_iter();
        let function =
            functions.find_map(|offset| self.pcfg.function_at(Location { file, offset }));
        let function = function.map(|it| self.pcfg.workspace.function(it).span);
        around.min_by_key(|it| it.end - it.start).or(function)
    }

    fn answer(&mut self, file: FileId, member: Span, complaints: &[Complaint]) -> bool {
        let is_own = |it: &MutantId| self.catalog.mutants[*it].seat.member == member;
        let own = self.mutants_in(file).filter(is_own);
        let switched: Vec<_> = own
            .filter_map(|it| Some((it, self.states[it].unit?.span)))
            .collect();
        let mut suspects = BTreeSet::new();
        // The original text of a unit does not compile in its switch.
        for complaint in complaints.iter().filter(|it| it.mutant.is_none()) {
            let around = switched
                .iter()
                .filter(|it| it.1.contains(Span::new(complaint.offset, complaint.offset)));
            let innermost = around.map(|it| it.1).min_by_key(|it| it.end - it.start);
            suspects.extend(
                switched
                    .iter()
                    .filter(|it| Some(it.1) == innermost)
                    .map(|it| it.0),
            );
        }
        let mut has_discarded = false;
        for Complaint {
            mutant, message, ..
        } in complaints
        {
            let Some(mutant) = mutant.filter(|it| !suspects.contains(it)) else {
                continue;
            };
            if OF_THE_SWITCH.iter().any(|it| message.contains(it)) {
                suspects.insert(mutant);
            } else if self.states[mutant].unit.take().is_some() {
                self.states[mutant].build = Build::Discarded((*message).to_owned());
                has_discarded = true;
            }
        }
        let failures = self.failures.entry((file, member)).or_default();
        *failures += u32::from(has_discarded);
        if has_discarded && *failures >= MOST_FAILURES_OF_A_FUNCTION {
            for (mutant, _) in &switched {
                if self.catalog.mutants[*mutant].operator.has_distant_effects() {
                    self.states[*mutant].unit = None;
                }
            }
        }
        if has_discarded || !suspects.is_empty() && complaints.iter().any(|it| it.mutant.is_some())
        {
            suspects.into_iter().for_each(|it| self.move_out(it));
            return true;
        }
        if complaints.iter().any(|it| it.message.contains("too large")) && !switched.is_empty() {
            self.halve(switched);
            return true;
        }
        // The error may also come from a mutant elsewhere that is still switched in a small unit.
        let in_small_unit =
            |it: &MutantId| self.states[*it].unit != self.catalog.mutants[*it].seat.body;
        let is_distant = |it: &MutantId| self.catalog.mutants[*it].operator.has_distant_effects();
        let all = || switched.iter().map(|it| it.0);
        let rounds: [Vec<_>; 4] = [
            suspects.into_iter().filter(in_small_unit).collect(),
            all().filter(in_small_unit).filter(is_distant).collect(),
            all().filter(in_small_unit).collect(),
            all().collect(),
        ];
        match rounds.into_iter().find(|it| !it.is_empty()) {
            Some(suspects) => suspects.into_iter().for_each(|it| self.move_out(it)),
            None => return self.bare.insert((file, member)),
        }
        true
    }

    fn move_out(&mut self, mutant: MutantId) {
        let (state, body) = (
            &mut self.states[mutant],
            self.catalog.mutants[mutant].seat.body,
        );
        state.unit = state.unit.and_then(|unit| body.filter(|it| *it != unit));
    }

    /// For a Java method that has outgrown the JVM's limit: keeps the smaller half of its copies.
    fn halve(&mut self, mut switched: Vec<(MutantId, Span)>) {
        switched.sort_by_key(|it| it.1.end - it.1.start);
        for (mutant, _) in &switched[switched.len() / 2..] {
            self.states[*mutant].unit = None;
        }
    }
}

/// Where an offset of the woven text comes from.
fn origin(pieces: &[Piece], mut offset: u32) -> (u32, Option<MutantId>) {
    for piece in pieces {
        if offset < piece.span.start {
            break;
        }
        match offset.checked_sub(piece.span.start + piece.text.len() as u32) {
            Some(beyond) => offset = piece.span.end + beyond,
            None => return (piece.span.start, piece.mutant),
        }
    }
    (offset, None)
}
