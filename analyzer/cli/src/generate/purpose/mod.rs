//! `generate --purpose`: a conformance test for a CTL formula, or for a purpose in a file.

mod json;
mod text;

use super::Generate;
use crate::arguments::SummaryFormat;
use crate::commands::{Accesses, Answer};
use crate::flat::TooLarge;
use crate::input::Input;
use crate::output::{Length, printable, to_file, to_stderr, to_stdout};
use crate::verify::{Entry, Formulas, Named, Subjects, write_verdict};
use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use threadchart_draw::{MOST_ARROWS, MOST_STATES, flat_machine};
use threadchart_explore::ctl::{Fairness, PATTERNS, Settings};
use threadchart_explore::{DEFAULT_HEADROOM, Exceptions, Limits};
use threadchart_generate::properties::Bounds;
use threadchart_generate::purposes::{
    Derivation, Interface, Purpose, Refusal, Request, from_formula, from_purpose,
};
use threadchart_machine::{Model, write_aut};
use threadchart_session::read_system;

#[derive(Args)]
#[command(next_help_heading = "By purpose")]
pub struct ByPurpose {
    /// Test for this CTL formula or pattern, or for the purpose in this .aut file
    #[arg(long, group = "aim", value_name = "CTL", allow_hyphen_values = true)]
    pub purpose: Option<String>,
    /// Write purpose.aut, test.aut and their drawings here
    #[arg(long, value_name = "DIR", requires = "purpose")]
    out: Option<PathBuf>,
    /// A label or a net's transition that is an input, with * for any text; may be repeated
    #[arg(long, value_name = "LABEL", requires = "purpose")]
    inputs: Vec<String>,
    /// One that is an output; with --inputs too, all others are internal
    #[arg(long, value_name = "LABEL", requires = "purpose")]
    outputs: Vec<String>,
    /// Decide the formula on fair runs only
    #[arg(long, requires = "purpose")]
    fair: bool,
}

/// A derivation, with what its reader needs beside it.
struct Derived<'a> {
    /// As the user gave it.
    aim: &'a str,
    program: Option<&'a str>,
    derivation: Derivation,
    /// What the inputs of a program stand for.
    legend: BTreeMap<String, String>,
}

pub fn run(options: &Generate, aim: &str) -> Result<Answer> {
    let own = &options.by_purpose;
    let fairness = if own.fair {
        Fairness::Weak
    } else {
        Fairness::None
    };
    let (given, formulas) = match Path::new(aim)
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("aut"))
    {
        true => (Some(read(aim)?), Formulas::default()),
        false => (
            None,
            Formulas::of_flag("--purpose", &[aim.to_owned()], PATTERNS, fairness)?,
        ),
    };
    let input = Input::load(&options.source, Accesses::Synchronising)?;
    let interface = Interface {
        inputs: own.inputs.clone(),
        outputs: own.outputs.clone(),
    };
    ensure!(
        interface.is_empty()
            || matches!(&input, Input::File(it) if matches!(it.model, Model::Lts(_) | Model::Net(_))),
        "--inputs and --outputs are for transition systems and nets; other models say which events are which"
    );
    let subjects = Subjects::new(&input, options.source.title(), &formulas);
    let models = subjects.models(Bounds {
        headroom: DEFAULT_HEADROOM,
        exceptions: Exceptions::LeftOut,
    })?;
    let questions = formulas.questions(&models)?;
    let most_states = options.by_method.max_states.get();
    let request = Request {
        interface: &interface,
        settings: Settings::new(Limits::of_states(
            subjects.default_states(1).max(most_states),
        )),
        most_states,
    };
    let mut suited = models
        .iter()
        .zip(&questions)
        .filter(|it| given.is_some() || !it.1.is_empty());
    let (Named { program, model }, questions) =
        suited.next().ok_or_else(|| anyhow!("nothing to test"))?;
    if let (Some(program), Some(_)) = (program, suited.next()) {
        to_stderr(
            "note",
            printable(&format!(
                "the test is for {program}; --entry chooses another program"
            )),
        );
    }
    let derived = match given {
        Some(purpose) => from_purpose(&**model, purpose, &request),
        None => from_formula(&**model, &questions[0], &request),
    };
    let derivation = match derived {
        Ok(derivation) => derivation,
        Err(refusal) => return refuse(refusal, options, &subjects, program.clone()),
    };
    own.out
        .iter()
        .try_for_each(|it| write_files(&derivation, aim, it))?;
    let mut legend = subjects
        .chart()
        .map(threadchart_generate::legend)
        .unwrap_or_default();
    let inputs = derivation
        .test
        .states
        .iter()
        .filter_map(|it| it.stimulus.as_ref());
    let legend = inputs.filter_map(|it| legend.remove_entry(&it.0)).collect();
    let derived = Derived {
        aim,
        program: program.as_deref(),
        derivation,
        legend,
    };
    to_stdout(|out| match options.format {
        SummaryFormat::Text => text::write(&derived, out),
        SummaryFormat::Json => json::write(&derived, out),
    })?;
    Ok(input.qualify(if derived.derivation.is_complete {
        Answer::Complete
    } else {
        Answer::LimitReached
    }))
}

fn read(file: &str) -> Result<Purpose> {
    let purpose = Purpose::from_lts(&read_system(Path::new(file))?);
    purpose.map_err(|cause| anyhow!(printable(&format!("{file}: {cause}"))))
}

fn refuse(
    refusal: Refusal,
    options: &Generate,
    subjects: &Subjects,
    program: Option<String>,
) -> Result<Answer> {
    let about = |cause| printable(&format!("{}: {cause}", subjects.title));
    let verdict = match refusal {
        Refusal::False(verdict) => *verdict,
        Refusal::Fault(fault) => return Err(subjects.fault(&fault)),
        Refusal::Unusable(cause) => bail!(about(cause)),
        Refusal::Limit(cause) => bail!(TooLarge(about(cause))),
    };
    to_stdout(|out| match options.format {
        SummaryFormat::Text => write_verdict(&verdict, Length::Brief, true, out),
        SummaryFormat::Json => json::write_false(&Entry { program, verdict }, out),
    })?;
    to_stderr(
        "error",
        "the formula is false, so there is no purpose to test for",
    );
    Ok(Answer::GateFailed)
}

fn write_files(derivation: &Derivation, aim: &str, folder: &Path) -> Result<()> {
    let both = [
        ("purpose", "Test purpose", derivation.purpose.to_lts()),
        ("test", "Test case", derivation.test.to_lts()),
    ];
    for (stem, what, system) in both {
        let [text, drawing] = ["aut", "svg"].map(|it| folder.join(stem).with_extension(it));
        to_file(&text, |out| write_aut(&system, out))?;
        to_stderr(stem, text.display());
        match flat_machine(&system, None) {
            Some(it) => to_file(&drawing, |out| {
                it.write_svg(&format!("{what} for {aim}"), out)
            })?,
            None => {
                // An earlier drawing would pass for this one.
                let _ = std::fs::remove_file(&drawing);
                to_stderr(
                    "note",
                    format!(
                        "the {stem} is not drawn, as it has more than {MOST_STATES} states or {MOST_ARROWS} transitions"
                    ),
                );
            }
        }
    }
    Ok(())
}
