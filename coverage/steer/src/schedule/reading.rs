//! Reads a schedule, and holds it against the source.

use super::{FORMAT, LONGEST_MILLIS, Naming, Schedule, ScheduleError, VERSION};
use crate::{Hold, Objects, Until, Whose};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;
use threadchart_ir::Location;
use toml::Spanned;

type Text = Spanned<String>;
type Result<T> = std::result::Result<T, ScheduleError>;

const ANEW: &str = "make it anew with `confirm` or `cover --steer`";

#[derive(Deserialize)]
struct Heading {
    format: Option<Text>,
    version: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: String,
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    about: String,
    finding: Option<String>,
    source: Option<Text>,
    #[serde(default)]
    files: BTreeMap<String, Text>,
    #[serde(default)]
    hold: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    at: Text,
    #[serde(default)]
    after: Vec<Text>,
    test: Option<Text>,
    thread: Option<Text>,
    visit: Option<NonZeroU32>,
    until_reached: Option<Text>,
    until_passed: Option<Text>,
    by: Option<Text>,
    until_blocked: Option<Text>,
    until_met: Option<Vec<Text>>,
    objects: Option<Text>,
    limit_ms: Spanned<u64>,
}

struct Reader<'a> {
    text: &'a str,
    naming: &'a Naming<'a>,
}

impl Schedule {
    pub fn read(text: &str, naming: &Naming) -> Result<Self> {
        let reader = Reader { text, naming };
        reader.check_heading()?;
        let file: File = reader.parse()?;
        reader.check_source(&file)?;
        Ok(Self {
            holds: file
                .hold
                .iter()
                .map(|it| reader.hold(it))
                .collect::<Result<_>>()?,
            about: file.about,
            finding: file.finding,
        })
    }
}

impl Reader<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let line = error.span().map(|it| self.line(it.start));
            ScheduleError::new(line, error.message().to_owned())
        })
    }

    fn check_heading(&self) -> Result<()> {
        let Heading { format, version } = self.parse()?;
        if format.is_none_or(|it| it.get_ref() != FORMAT) {
            let cause = format!("not a schedule: it lacks `format = \"{FORMAT}\"`");
            return Err(ScheduleError::new(Some(1), cause));
        }
        match version.filter(|it| *it.get_ref() != VERSION) {
            Some(other) => {
                let cause = format!(
                    "this release reads version {VERSION}, not {}",
                    other.get_ref()
                );
                Err(self.error(&other, cause))
            }
            None => Ok(()),
        }
    }

    fn check_source(&self, file: &File) -> Result<()> {
        let named = file
            .files
            .iter()
            .map(|(path, digest)| (Some(path.as_str()), digest));
        for (path, digest) in named.chain(file.source.iter().map(|it| (None, it))) {
            let change = match (self.naming.digest(path), path) {
                (Some(now), _) if now == *digest.get_ref() => continue,
                (Some(_), Some(path)) => format!("{path} has changed"),
                (None, Some(path)) => format!("{path} is not among the source"),
                (_, None) => "a file has changed, or other paths are read".to_owned(),
            };
            return Err(self.error(digest, format!("it is for other source: {change}; {ANEW}")));
        }
        Ok(())
    }

    fn hold(&self, entry: &Entry) -> Result<Hold> {
        if *entry.limit_ms.get_ref() > LONGEST_MILLIS {
            let cause = format!("`limit_ms` is at most {LONGEST_MILLIS}");
            return Err(self.error(&entry.limit_ms, cause));
        }
        let test = entry
            .test
            .as_ref()
            .map(|it| self.find(it, Naming::find_test));
        Ok(Hold {
            at: self.place(&entry.at)?,
            after: self.places(&entry.after)?,
            test: test.transpose()?,
            thread: self.thread(entry.thread.as_ref())?,
            visit: entry.visit.map(u32::from),
            until: self.until(entry)?,
            limit: Duration::from_millis(*entry.limit_ms.get_ref()),
        })
    }

    fn until(&self, entry: &Entry) -> Result<Until> {
        let objects = match &entry.objects {
            None => Objects::Any,
            Some(text) if text.get_ref() == "same" => Objects::Same,
            Some(text) if text.get_ref() == "crossed" => Objects::Crossed,
            Some(text) => return Err(self.error(text, "`objects` is `same` or `crossed`".into())),
        };
        let simple = (&entry.until_reached, &entry.until_blocked);
        let passed = (&entry.until_passed, &entry.by);
        Ok(match (simple, passed, (&entry.until_met, &entry.objects)) {
            ((None, None), (None, None), (None, None)) => Until::Time,
            ((Some(at), None), (None, None), (None, None)) => Until::Reached(self.place(at)?),
            ((None, Some(at)), (None, None), (None, None)) => Until::Blocked(self.place(at)?),
            ((None, None), (Some(at), by), (None, None)) => {
                Until::Passed(self.place(at)?, self.thread(by.as_ref())?)
            }
            ((None, None), (None, None), (Some(places), _)) if (1..=8).contains(&places.len()) => {
                Until::Met(self.places(places)?, objects)
            }
            _ => {
                let cause = "a hold has at most one `until_…`; `by` goes with `until_passed`, and \
                    `objects` with an `until_met` of one to eight places";
                return Err(self.error(&entry.at, cause.into()));
            }
        })
    }

    fn place(&self, text: &Text) -> Result<Location> {
        self.find(text, Naming::find_place)
    }

    fn places(&self, texts: &[Text]) -> Result<Vec<Location>> {
        texts.iter().map(|it| self.place(it)).collect()
    }

    fn thread(&self, text: Option<&Text>) -> Result<Whose> {
        text.map_or(Ok(Whose::Any), |it| self.find(it, Naming::find_thread))
    }

    fn find<'n, T>(
        &'n self,
        text: &Text,
        find: fn(&Naming<'n>, &str) -> std::result::Result<T, String>,
    ) -> Result<T> {
        find(self.naming, text.get_ref()).map_err(|cause| self.error(text, cause))
    }

    fn error<T>(&self, at: &Spanned<T>, cause: String) -> ScheduleError {
        ScheduleError::new(Some(self.line(at.span().start)), cause)
    }

    fn line(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        before.filter(|&it| it == b'\n').count() + 1
    }
}
