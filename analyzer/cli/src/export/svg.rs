//! `export --format svg`.

use super::{Export, TRY_FLAT, View};
use crate::flat::{Flattener, TooLarge};
use crate::input::Input;
use crate::output::{printable, to_stderr};
use anyhow::{Error, Result};
use threadchart_draw::{self as draw, Atlas, Charts, Detail, Drawing, Statuses};
use threadchart_machine::{Charter, Model};

impl Export {
    pub(super) fn svg(&self, input: &Input) -> Result<()> {
        let (what, drawing) = match (input, self.view) {
            (Input::Program(analysis, selection, tracking), view) if view != Some(View::Flat) => {
                analysis.ensure_few_edges()?;
                let (pcfg, statuses) = (&analysis.pcfg, Statuses::default());
                let shared = pcfg.overview(selection).shared;
                let atlas = Atlas::new(pcfg, selection, &shared, &statuses).with_paths();
                let subject = atlas.selected();
                let (what, drawing) = match view {
                    Some(View::Map) => ("Threads and objects", Some(atlas.map(subject))),
                    Some(View::Statechart) => {
                        let chart = Charter::tracking(pcfg, *tracking).whole(selection);
                        let charts = Charts::new(&atlas, &chart);
                        ("Statechart", self.fitted(|it| charts.regions(subject, it)))
                    }
                    _ => ("Control flow", self.fitted(|it| atlas.lanes(subject, it))),
                };
                // Source with nothing to draw still has a map, which says so.
                (what, drawing.unwrap_or_else(|| atlas.map(subject)))
            }
            _ => self.model_drawing(&input.model())?,
        };
        let title = format!("{what} of {}", self.source.title());
        self.write(|out| drawing.write_svg(&title, out))
    }

    /// Unfolded, unless folding was asked for or is needed.
    fn fitted(&self, draw: impl Fn(Detail) -> Option<Drawing>) -> Option<Drawing> {
        if self.fold {
            return draw(Detail::Folded);
        }
        draw(Detail::Unfolded).or_else(|| {
            let note = "the drawing is folded, as it is too large to show whole; --entry, --thread and --object narrow source";
            draw(Detail::Folded).inspect(|_| to_stderr("note", note))
        })
    }

    fn model_drawing(&self, model: &Model) -> Result<(&'static str, Drawing)> {
        let (what, drawing) = match (model, self.view) {
            (Model::Lts(system), None | Some(View::Flat)) => {
                ("States", draw::flat_machine(system, None))
            }
            (Model::Mealy(_), None) | (_, Some(View::Flat)) => {
                // One more than can be drawn, so that the search ends early and the refusal is ours.
                let limits = self.limits.or_states(draw::MOST_STATES + 1);
                let flattener = Flattener {
                    limits,
                    ..self.flattener(model)
                };
                let (flat, _) = flattener.within_limits()?;
                if flat.limit.is_some() && flat.machine.states.count() > draw::MOST_STATES {
                    return Err(self.too_large());
                }
                // Where another limit ended the search, this says which.
                let machine = flattener.mealy()?;
                (
                    "States",
                    draw::flat_machine(&machine.to_lts(), Some(&machine.states)),
                )
            }
            (Model::Net(net), None) => ("Petri net", draw::net(net)),
            (Model::Net(_), _) => {
                return Err(self.refusal(&format!(
                    "is a Petri net, which has no statechart; {TRY_FLAT}"
                )));
            }
            (Model::Statechart(chart), _) => {
                ("Statechart", self.fitted(|it| draw::statechart(chart, it)))
            }
            (Model::Mealy(_) | Model::Lts(_), _) => {
                let chart = self.exact_statechart(&self.flattener(model))?;
                ("Statechart", self.fitted(|it| draw::statechart(&chart, it)))
            }
        };
        Ok((what, drawing.ok_or_else(|| self.too_large())?))
    }

    fn too_large(&self) -> Error {
        let message = format!(
            "{} has more than {} states or {} transitions, which is too many to draw; `--format dot` writes them all, and --entry, --thread and --object narrow source",
            self.source.title(),
            draw::MOST_STATES,
            draw::MOST_ARROWS,
        );
        TooLarge(printable(&message)).into()
    }
}
