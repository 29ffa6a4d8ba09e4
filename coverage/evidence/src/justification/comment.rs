//! Justifications in the source: `// threadchart: justify(WHAT; CLASS; AUTHOR; STAMP) reason`.

use super::{Choice, FileError, Grounds, Justification, Reach, Stamp, Target};
use std::ops::RangeInclusive;
use threadchart_criteria::{Criterion, Requirement};
use threadchart_ir::{Flags, SourceFile, Workspace};
use threadchart_pcfg::{Directive, JUSTIFY};

const SHAPE: &str = "write `threadchart: justify(WHAT; CLASS; AUTHOR; STAMP) reason`";

/// Those of files that are only read for linking are another project's business.
pub fn read_comments(
    workspace: &Workspace,
    directives: &[Directive],
) -> Result<Vec<Justification>, FileError> {
    let read = |directive: &Directive| {
        let source = &workspace.files[directive.at.file];
        let text = directive.after(JUSTIFY).filter(|_| source.in_scope)?;
        let (file, position) = (
            source.shown_path.clone(),
            source.position(directive.at.offset),
        );
        Some(match parse(text) {
            Ok((targets, grounds, stamp)) => Ok(Justification {
                file,
                position,
                grounds,
                targets,
                reach: Reach::Lines(directive.at.file, reach(source, &directive.lines)),
                stamp,
            }),
            Err(cause) => Err(FileError {
                file,
                position,
                cause,
            }),
        })
    };
    directives.iter().filter_map(read).collect()
}

/// A comment that excuses this one requirement.
pub fn comment_for(workspace: &Workspace, requirement: &Requirement, grounds: &Grounds) -> String {
    format!(
        "// threadchart: {JUSTIFY}({}:{}; {}; {}; {}) {}",
        requirement.criterion,
        requirement.id,
        grounds.class.name(),
        grounds.author.as_str().replace([';', '(', ')'], ""),
        Stamp::of(workspace, [requirement]),
        grounds.reason.as_str()
    )
}

/// A comment on a function's signature reaches to its end.
fn reach(source: &SourceFile, lines: &RangeInclusive<u32>) -> RangeInclusive<u32> {
    let line = |offset| source.position(offset).line;
    let named = source.ir.functions.iter().filter(|it| !it.name.is_empty());
    let written = named.filter(|it| !it.flags.contains(Flags::SYNTHETIC));
    let headed = written.filter(|it| lines.contains(&line(it.name_span.start)));
    let ends = headed.map(|it| line(it.span.end));
    *lines.start()..=ends.fold(*lines.end(), u32::max)
}

fn parse(text: &str) -> Result<(Vec<Target>, Grounds, Option<Stamp>), String> {
    let (fields, reason) = split(text).ok_or(SHAPE)?;
    let fields: Vec<_> = fields.split(';').map(str::trim).collect();
    let (what, class, author, stamp) = match fields[..] {
        [what, class, author] | [what, class, author, ""] => (what, class, author, None),
        [what, class, author, stamp] => (what, class, author, Some(stamp.parse()?)),
        _ => return Err(SHAPE.to_owned()),
    };
    let targets: Vec<_> = what.split(',').map(target).collect::<Result<_, _>>()?;
    // Else the stamp would depend on which of them a report has.
    if let Some(lone) = targets
        .iter()
        .map(|it| it.criterion)
        .find(|it| !it.is_local())
        && targets.iter().any(|it| it.criterion != lone)
    {
        return Err(format!(
            "`{lone}` spans functions, so it needs a comment of its own"
        ));
    }
    // The lines of a block comment may each start with a star.
    let lines = reason
        .lines()
        .map(|line| line.trim_start().trim_start_matches('*'));
    let reason = Vec::from_iter(lines).join(" ");
    let grounds = Grounds {
        class: class.parse()?,
        author: author.parse()?,
        reason: reason
            .trim_start_matches([' ', '-', '–', '—', ':'])
            .parse()?,
    };
    Ok((targets, grounds, stamp))
}

/// What is inside the first parentheses, which may hold others, and what follows them.
fn split(text: &str) -> Option<(&str, &str)> {
    let inside = text.trim_start().strip_prefix('(')?;
    let mut depth = 1;
    inside.split_once(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    })
}

fn target(text: &str) -> Result<Target, String> {
    let (name, choice) = text.split_once(':').unwrap_or((text, ""));
    let criterion = name.trim().parse::<Criterion>();
    let choice = match choice.trim() {
        "" => Choice::All,
        word => word
            .parse()
            .map_or_else(|_| Choice::Kind(word.to_owned()), Choice::Id),
    };
    Ok(Target {
        criterion: criterion.map_err(|error| error.to_string())?,
        choice,
    })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_block_comment_may_span_lines() {
        let text = "(statement, decision:true; dead-code; QA (ESA); 0000beef) - The mode\n * is 3.";
        let (targets, grounds, stamp) = parse(text).unwrap();
        assert_eq!(targets.len(), 2);
        assert_eq!(grounds.to_string(), "dead-code: The mode is 3. (QA (ESA))");
        assert_eq!(stamp.unwrap().to_string(), "0000beef");
    }

    #[test]
    fn each_mistake_has_its_cause() {
        for (text, cause) in [
            ("(statement) why", "write `threadchart: justify("),
            (
                "(statement; analysis; QA why",
                "write `threadchart: justify(",
            ),
            ("(line; analysis; QA) why", "`line` is not a criterion"),
            ("(statement; lazy; QA) why", "`lazy` is not a class"),
            ("(statement; analysis; ) why", "needs an author"),
            ("(statement; analysis; QA) --", "and a reason"),
            ("(statement; analysis; QA; xyz) why", "`xyz` is not a stamp"),
            (
                "(statement, all-edges-s; analysis; QA) why",
                "a comment of its own",
            ),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
