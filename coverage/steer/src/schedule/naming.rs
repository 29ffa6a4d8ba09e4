//! What a schedule file calls places, threads and the source.

use crate::Whose;
use std::collections::BTreeMap;
use std::path::Path;
use threadchart_evidence::{Snapshot, path_from};
use threadchart_ir::{FileId, Flags, FunctionRef, Location, Workspace};

/// A thread that the source did not start.
const INITIAL: &str = "initial";

pub struct Naming<'a> {
    pub(super) workspace: &'a Workspace,
    project: &'a Path,
    files: BTreeMap<String, FileId>,
    snapshot: Snapshot,
}

impl<'a> Naming<'a> {
    /// Files are named from `project`.
    pub fn new(workspace: &'a Workspace, project: &'a Path) -> Self {
        let files = workspace.files.iter_enumerated();
        Self {
            workspace,
            project,
            files: (files.map(|(id, file)| (path_from(project, &file.path), id))).collect(),
            snapshot: Snapshot::of(workspace, project),
        }
    }

    pub(super) fn path(&self, file: FileId) -> String {
        path_from(self.project, &self.workspace.files[file].path)
    }

    /// Of that file's text; with none, of all the source.
    pub(super) fn digest(&self, path: Option<&str>) -> Option<String> {
        let whole = path.map_or(Some(self.snapshot.digest()), |it| self.snapshot.hash_of(it))?;
        Some(whole[..16].to_owned())
    }

    pub(super) fn place(&self, place: Location) -> String {
        let position = self.workspace.files[place.file].position(place.offset);
        format!(
            "{}:{}:{}",
            self.path(place.file),
            position.line,
            position.column
        )
    }

    pub(super) fn find_place(&self, text: &str) -> Result<Location, String> {
        let mut parts = text.rsplitn(3, ':');
        let mut number = || parts.next()?.parse::<u32>().ok();
        let ((Some(column), Some(line)), Some(path)) = ((number(), number()), parts.next()) else {
            return Err(format!("`{text}` is not FILE:LINE:COLUMN"));
        };
        let &file = (self.files.get(path)).ok_or(format!("{path} is not among the source"))?;
        let source = &self.workspace.files[file];
        let instructions = source
            .ir
            .functions
            .iter()
            .flat_map(|it| &it.body.instructions);
        let is_there = |&offset: &u32| {
            let position = source.position(offset);
            (position.line, position.column) == (line, column)
        };
        let offset = instructions.map(|it| it.at).find(is_there);
        let offset = offset.ok_or(format!("there is no operation at {text}"))?;
        Ok(Location { file, offset })
    }

    pub(super) fn thread(&self, thread: Whose) -> Option<String> {
        Some(match thread {
            Whose::Any => return None,
            Whose::Initial => INITIAL.to_owned(),
            Whose::Started(at, None) => self.place(at),
            Whose::Started(at, Some(ordinal)) => format!("{} #{ordinal}", self.place(at)),
        })
    }

    pub(super) fn find_thread(&self, text: &str) -> Result<Whose, String> {
        let numbered = text.rsplit_once(" #");
        match numbered.and_then(|(place, ordinal)| Some((place, ordinal.parse().ok()?))) {
            _ if text == INITIAL => Ok(Whose::Initial),
            Some((place, ordinal)) => Ok(Whose::Started(self.find_place(place)?, Some(ordinal))),
            None => Ok(Whose::Started(self.find_place(text)?, None)),
        }
    }

    /// Namesakes are told apart by their files.
    pub(super) fn test(&self, test: FunctionRef) -> String {
        let name = self.workspace.function_name(test);
        match self.tests_called(&name).count() > 1 {
            true => self.place(self.workspace.entry(test)) + " " + &name,
            false => name,
        }
    }

    pub(super) fn find_test(&self, text: &str) -> Result<FunctionRef, String> {
        let name = text.rsplit(' ').next().unwrap_or(text);
        let found = self.tests_called(name).find(|&it| self.test(it) == text);
        found.ok_or(format!("there is no test `{text}`"))
    }

    fn tests_called(&self, name: &str) -> impl Iterator<Item = FunctionRef> {
        let tests = self
            .workspace
            .files
            .iter_enumerated()
            .flat_map(|(file, source)| {
                let functions = source.ir.functions.iter_enumerated();
                let tests = functions.filter(|it| it.1.flags.contains(Flags::TEST));
                tests.map(move |(function, _)| FunctionRef { file, function })
            });
        let is_alike =
            |it: &FunctionRef| name.ends_with(self.workspace.function(*it).name.as_str());
        tests.filter(move |it| is_alike(it) && self.workspace.function_name(*it) == name)
    }
}
