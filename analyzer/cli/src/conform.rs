//! The `conform` command: runs a generated test against a program that speaks in lines.

use crate::arguments::SummaryFormat;
use crate::commands::Answer;
use crate::cover::running::duration;
use crate::output::{printable, to_stderr, to_stdout, write_json};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use serde::Serialize;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;
use threadchart_generate::purposes::{
    self, Conclusion, Heard, Implementation, Judgement, Test, TestVerdict, Turn,
};
use threadchart_runner::{Dialogue, Ending, Reply};
use threadchart_session::read_system;

#[derive(Args)]
pub struct Conform {
    /// The test.aut that `generate --purpose --out` wrote
    #[arg(value_name = "TEST")]
    test: PathBuf,
    /// No output for so long is silence, as 200ms or 2s
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "500ms")]
    timeout: Duration,
    /// So much longer is waited the first time, for the program to start
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "2s")]
    startup: Duration,
    /// A test with cycles is inconclusive after so many inputs, outputs and silences
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    max_steps: usize,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    format: SummaryFormat,
    /// The implementation: it reads each input as a line, and writes each output as one
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

struct Program {
    dialogue: Dialogue,
    timeout: Duration,
    /// Until the first wait or the first output.
    startup: Duration,
}

struct Interrupted;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(flatten)]
    judgement: &'a Judgement,
}

pub fn run(options: &Conform) -> Result<Answer> {
    let test = Test::from_lts(&read_system(&options.test)?);
    let test =
        test.map_err(|cause| anyhow!(printable(&format!("{}: {cause}", options.test.display()))))?;
    let dialogue = Dialogue::start(&options.command);
    let mut program = Program {
        dialogue: dialogue
            .with_context(|| format!("cannot run {}", options.command[0].display()))?,
        timeout: options.timeout,
        startup: options.startup,
    };
    let judged = purposes::run(&test, &mut program, options.max_steps);
    drop(program);
    let Ok(judgement) = &judged else {
        to_stderr("error", "the test was stopped before it had a verdict");
        return Ok(Answer::LimitReached);
    };
    to_stdout(|out| match options.format {
        SummaryFormat::Text => write_text(judgement, out),
        SummaryFormat::Json => write_json(
            &Document {
                version: 1,
                judgement,
            },
            out,
        ),
    })?;
    Ok(match judgement.verdict {
        TestVerdict::Pass => Answer::Complete,
        TestVerdict::Fail => Answer::GateFailed,
        TestVerdict::Inconclusive => Answer::LimitReached,
    })
}

impl Program {
    fn hear(&mut self, patience: Duration) -> Result<Heard, Interrupted> {
        Ok(match self.dialogue.hear(patience) {
            Reply::Line(line) => Heard::Output(line),
            Reply::Nothing | Reply::Ended(Ending::Passed) => Heard::Silence,
            Reply::Ended(Ending::Failed(status)) => Heard::Crash(format!("exit status {status}")),
            Reply::Ended(Ending::Killed(signal) | Ending::Stopped(signal)) => {
                Heard::Crash(format!("signal {signal}"))
            }
            Reply::Interrupted => return Err(Interrupted),
        })
    }
}

impl Implementation for Program {
    type Error = Interrupted;

    fn send(&mut self, input: &str) -> Result<(), Interrupted> {
        self.dialogue.say(input);
        Ok(())
    }

    fn poll(&mut self) -> Result<Heard, Interrupted> {
        self.hear(Duration::ZERO)
    }

    fn listen(&mut self) -> Result<Heard, Interrupted> {
        let startup = std::mem::take(&mut self.startup);
        self.hear(self.timeout.saturating_add(startup))
    }
}

fn write_text(judgement: &Judgement, out: &mut impl Write) -> io::Result<()> {
    for turn in &judgement.trace {
        match turn {
            Turn::Input(line) => writeln!(out, "  sent   {}", printable(line))?,
            Turn::Output(line) => writeln!(out, "  heard  {:.200}", printable(line))?,
            Turn::Silence => writeln!(out, "  silence")?,
        }
    }
    let reason = match (&judgement.conclusion, judgement.verdict) {
        (Conclusion::Reached, TestVerdict::Pass) => "the purpose was met".to_owned(),
        (Conclusion::Reached, TestVerdict::Inconclusive) => {
            "that is allowed, but leads away from the purpose".to_owned()
        }
        (Conclusion::Reached, TestVerdict::Fail) => "the test forbids that".to_owned(),
        (Conclusion::Forbidden { allowed }, _) => {
            let names = allowed.iter().map(|it| {
                it.as_ref()
                    .map_or("silence".to_owned(), |it| format!("`{it}`"))
            });
            let mut reason = match Vec::from_iter(names).join(" or ") {
                names if names.is_empty() => "no output was expected".to_owned(),
                names => format!("expected {names}"),
            };
            if judgement.trace.last() == Some(&Turn::Silence) {
                reason += "; does the program flush each line, and answer within --timeout?";
            }
            reason
        }
        (Conclusion::Crossed, _) => {
            "an output crossed an input, so what came after cannot be judged".to_owned()
        }
        (Conclusion::Crashed { ending }, _) => format!("the program ended with {ending}"),
        (Conclusion::StepLimit, _) => "--max-steps was reached".to_owned(),
    };
    writeln!(
        out,
        "{}: {}",
        judgement.verdict.label().to_lowercase(),
        printable(&reason)
    )
}
