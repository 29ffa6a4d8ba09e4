//! The parts that hold the drawings of the program, of each thread, of each object and of functions.

use super::objects::{self, UseRow};
use super::part::Part;
use super::records::{Context, Place};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeSet;
use threadchart_draw::{Atlas, Charts, Detail, Drawing, Subject};
use threadchart_ir::FunctionRef;

/// With more threads and objects, their drawings would be most of the file and of its time. Then
/// none is unfolded, and fields, atomics and collections have none.
const FEW_SUBJECTS: usize = 400;
const ONLY_FOLDED: &str = "In so large a program it is drawn folded only. A report narrowed by --thread or --object unfolds it.";

pub struct Figures<'a> {
    context: &'a Context<'a>,
    atlas: &'a Atlas<'a>,
    charts: Charts<'a>,
    is_small: bool,
}

#[derive(Serialize)]
pub struct Figure {
    svg: String,
    legend: String,
    notes: Vec<String>,
}

#[derive(Default, Serialize)]
struct Sheet {
    map: Option<Figure>,
    /// Folded, and unfolded.
    lanes: [Option<Figure>; 2],
    chart: [Option<Figure>; 2],
    uses: Vec<UseRow>,
    /// Those that a click on a folded function opens.
    #[serde(skip)]
    functions: Vec<FunctionRef>,
}

#[derive(Serialize)]
struct FunctionSheet {
    name: String,
    at: Place,
    figure: Figure,
}

impl Figure {
    pub fn of(drawing: &Drawing) -> Self {
        Self {
            svg: drawing.inline().to_owned(),
            legend: drawing.legend(),
            notes: drawing.notes().to_vec(),
        }
    }
}

impl<'a> Figures<'a> {
    pub fn new(context: &'a Context, atlas: &'a Atlas) -> Self {
        Self {
            context,
            atlas,
            charts: Charts::new(atlas, context.report.chart),
            is_small: context.threads.len() + context.overview.shared.len() <= FEW_SUBJECTS,
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        let (context, shared) = (self.context, &self.context.overview.shared);
        let program =
            rayon::iter::once(()).map(|()| ("program".to_owned(), self.sheet(Subject::Program)));
        let threads = context.threads.par_iter().map(|&thread| {
            let sheet = self.sheet(Subject::Thread(thread));
            (format!("thread-{}", thread.index()), sheet)
        });
        let objects = shared.par_iter().map(|it| {
            let id = it.objects[0];
            let is_drawn = it.object(context.pcfg).kind.synchronises() || self.is_small;
            let mut sheet = match is_drawn {
                true => self.sheet(Subject::Object(id)),
                false => Sheet::default(),
            };
            sheet.uses = objects::uses(context, it);
            (format!("object-{}", id.index()), sheet)
        });
        let sheets = program.chain(threads).chain(objects);
        let (mut parts, functions): (Vec<_>, Vec<_>) = sheets
            .map(|(name, sheet)| (Part::new(name, &sheet), sheet.functions))
            .unzip();
        let functions = BTreeSet::from_iter(functions.into_iter().flatten());
        parts.par_extend(functions.into_par_iter().filter_map(|it| self.function(it)));
        parts
    }

    fn sheet(&self, subject: Subject) -> Sheet {
        let details = [
            Some(Detail::Folded),
            self.is_small.then_some(Detail::Unfolded),
        ];
        let lanes = details.map(|detail| self.atlas.lanes(subject, detail?));
        let chart = details.map(|detail| self.charts.regions(subject, detail?));
        let figure = |drawing: Option<Drawing>| {
            let mut figure = Figure::of(&drawing?);
            figure
                .notes
                .extend((!self.is_small).then(|| ONLY_FOLDED.to_owned()));
            Some(figure)
        };
        let drawings = lanes.iter().chain(&chart).flatten();
        Sheet {
            map: Some(Figure::of(&self.atlas.map(subject))),
            functions: drawings.flat_map(Drawing::functions).copied().collect(),
            lanes: lanes.map(figure),
            chart: chart.map(figure),
            uses: Vec::new(),
        }
    }

    fn function(&self, at: FunctionRef) -> Option<Part> {
        let workspace = &self.context.pcfg.workspace;
        let sheet = FunctionSheet {
            figure: Figure::of(&self.atlas.function(at)?),
            name: workspace.function_name(at),
            at: self.context.place(workspace.entry(at)),
        };
        let name = format!("function-{}:{}", at.file.index(), at.function.index());
        Some(Part::new(name, &sheet))
    }
}
