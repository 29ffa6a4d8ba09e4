//! Chooses the text that is analysed: the new one, with each half-typed function as it last was.

use super::damage::Successor;
use super::diff::{Change, changed_lines, with_changes};
use crate::problem::Fault;
use threadchart_ir::{FileIr, Flags, Function, FunctionKind, SourceFile, Span};
use threadchart_pcfg::Pcfg;

/// The most changed functions of a damaged file that are parsed one by one.
const MAX_TRIALS: usize = 8;

#[derive(Default)]
pub struct Sound {
    /// `None` if it is the same as before.
    pub version: Option<Version>,
    /// `None` if the new text was taken whole.
    pub draft: Option<Draft>,
}

pub struct Version {
    pub text: String,
    pub ir: FileIr,
}

/// A file's real text, where another is analysed.
pub struct Draft {
    pub text: String,
    /// Where it is half typed.
    pub damage: Vec<Span>,
}

pub struct Chooser<'a> {
    pub last: &'a SourceFile,
    pub lower: &'a dyn Fn(&str) -> Result<FileIr, Fault>,
    /// Saved text is taken as it parses, however it looks.
    pub is_saved: bool,
    /// The file's text before this one was half typed.
    pub is_typing: bool,
    /// All the files as they last were, and the library table.
    pub known: &'a Pcfg,
}

impl Chooser<'_> {
    pub fn choose(&self, text: String) -> Result<Sound, Fault> {
        if text == self.last.text {
            return Ok(Sound::default());
        }
        if !self.is_saved
            && let Some(damage) = self.errors_in_closeup(&text)
        {
            return Ok(Sound {
                version: None,
                draft: Some(Draft { text, damage }),
            });
        }
        let ir = (self.lower)(&text)?;
        let damage = self.damage(&text, &ir);
        if damage.is_empty() {
            return Ok(Sound {
                version: Some(Version { text, ir }),
                draft: None,
            });
        }
        let draft = Draft { text, damage };
        Ok(Sound {
            version: self.sound_part(&draft),
            draft: Some(draft),
        })
    }

    fn damage(&self, text: &str, ir: &FileIr) -> Vec<Span> {
        let last = self.last;
        let successor = Successor { last, text, ir };
        match successor.new_errors() {
            errors if errors.is_empty() && !self.is_saved => {
                let mut suspects = successor.suspects();
                suspects.extend(successor.half_name(self.known, self.is_typing));
                suspects
            }
            errors => errors,
        }
    }

    /// The last text, with the changes of as many functions as parse.
    fn sound_part(&self, draft: &Draft) -> Option<Version> {
        let changes = changed_lines(&self.last.text, &draft.text);
        let functions = &self.last.ir.functions;
        let in_one_function = |first: &Change, second: &Change| {
            let mut written = functions.iter().filter(|it| is_written_in_one_piece(it));
            written.any(|it| it.span.start <= first.old.end && second.old.start < it.span.end)
        };
        let groups: Vec<_> = changes.chunk_by(in_one_function).collect();
        let looks_sound = |&group: &usize| {
            let touches = |it: &Change, at: &Span| it.new.start <= at.end && at.start < it.new.end;
            !(groups[group].iter()).any(|it| draft.damage.iter().any(|at| touches(it, at)))
        };
        // An unclosed brace or string is often reported far from its cause, so looks can deceive.
        let likely: Vec<_> = (0..groups.len()).filter(looks_sound).collect();
        let singles = (0..groups.len()).filter(|_| groups.len() <= MAX_TRIALS);
        let singles = singles.map(|it| vec![it]).filter(|it| *it != likely);
        let (mut taken, mut version) = (vec![false; groups.len()], None);
        for trial in std::iter::once(likely.clone()).chain(singles) {
            let mut wanted = taken.clone();
            trial.iter().for_each(|&group| wanted[group] = true);
            if wanted == taken || !wanted.contains(&false) {
                continue;
            }
            let chosen = groups.iter().zip(&wanted).filter(|it| *it.1);
            let chosen = chosen.flat_map(|it| it.0.iter().copied());
            let text = with_changes(&self.last.text, &draft.text, chosen);
            if let Ok(ir) = (self.lower)(&text)
                && self.damage(&text, &ir).is_empty()
            {
                (taken, version) = (wanted, Some(Version { text, ir }));
            }
        }
        version
    }
}

/// An initialiser gathers pieces from all over its class.
pub fn is_written_in_one_piece(function: &Function) -> bool {
    !function.flags.contains(Flags::SYNTHETIC)
        && !matches!(
            function.kind,
            FunctionKind::InstanceInitializer | FunctionKind::StaticInitializer
        )
}
