//! Draws a sequence. Each step has a row to itself, so nothing can overlap.

use super::{Deed, Lifeline, Party, Sequence, Standing, Step};
use crate::Drawing;
use crate::atlas::object_lines;
use crate::canvas::{Canvas, Form, Heads, SourceLine, Stroke, Tag, Tile};
use crate::drawing::Palette;
use crate::geometry::{Direction, point, size};
use crate::legend::Mark;
use crate::text::{Face, Text, extent, wrapped};
use threadchart_pcfg::{EdgeKind, counted};

/// The most steps that are drawn. A longer run loses its middle.
const MOST_STEPS: usize = 240;
const LINE_LENGTH: usize = 28;
const ROW_GAP: i32 = 5;
const BAR: i32 = 8;

/// A step that is drawn.
struct Row<'a> {
    number: usize,
    step: &'a Step,
    tile: Tile,
    top: i32,
}

impl Sequence {
    pub fn draw(&self) -> Drawing {
        let heads: Vec<_> = self.lifelines.iter().map(Lifeline::tile).collect();
        let head_height = heads.iter().map(|it| it.size().height).max().unwrap_or(0);
        let (rows, bottom) = self.rows(head_height + 2 * ROW_GAP);
        let margins: Vec<_> = rows.iter().map(Row::margin).collect();
        let left = extent(&margins).width + 3 * BAR;
        let axes = axes(&heads, &rows, left);
        let mut canvas = Canvas::new(size(0, bottom));
        let reach = |tile: &Tile, lifeline: usize| axes[lifeline] + tile.size().width / 2 + BAR;
        let steps = rows.iter().map(|it| reach(&it.tile, it.step.actor));
        let width = steps
            .chain(heads.iter().zip(0..).map(|(it, at)| reach(it, at)))
            .max();
        // Stripes lead the eye from a step to its place in the margin.
        for row in rows.iter().step_by(2) {
            let stripe = size(width.unwrap_or(0), row.tile.size().height + ROW_GAP);
            canvas.panel("lane", stripe.at(0, row.top - ROW_GAP / 2), 4);
        }
        for (head, &axis) in heads.iter().zip(&axes) {
            canvas.rule("lifeline", point(axis, head_height), point(axis, bottom));
            let width = head.size().width;
            canvas.tile(head, size(width, head_height).at(axis - width / 2, 0));
        }
        self.draw_bars(&mut canvas, &rows, &axes);
        for (row, margin) in rows.iter().zip(margins) {
            canvas.lines(&[margin], BAR, row.level() - 6);
            row.draw(&mut canvas, &axes);
        }
        let mut notes = self.notes.clone();
        if rows.len() < self.steps.len() {
            let rest = counted(self.steps.len() - rows.len(), "step");
            notes.push(format!("Left out: {rest}, where the numbers jump."));
        }
        Drawing::new(canvas, Palette::Kinds, notes)
    }

    /// With where the last one ends.
    fn rows(&self, mut top: i32) -> (Vec<Row<'_>>, i32) {
        let (count, lifelines) = (self.steps.len(), self.lifelines.len());
        let shown = self.steps.iter().enumerate().filter(|&(index, step)| {
            let is_known =
                step.actor < lifelines && step.deed.other().is_none_or(|it| it < lifelines);
            is_known && (index < MOST_STEPS / 2 || index + MOST_STEPS / 2 >= count)
        });
        let rows = shown.map(|(index, step)| {
            let row = Row {
                number: index + 1,
                step,
                tile: self.step_tile(step),
                top,
            };
            top += row.tile.size().height + ROW_GAP;
            row
        });
        (rows.collect(), top + ROW_GAP)
    }

    fn step_tile(&self, step: &Step) -> Tile {
        let (mark, sign) = match step.standing {
            Standing::Plain => (None, ""),
            Standing::Assumed => (Some(Mark::Assumed), "? "),
            Standing::Wrong => (Some(Mark::Wrong), "✕ "),
        };
        let kind = step
            .deed
            .other()
            .and_then(|it| match (self.lifelines[it].party, step.deed) {
                (Party::Object(kind, _), _) => kind,
                (Party::Thread(_), Deed::Gives(_)) => Some(EdgeKind::Spawn),
                (Party::Thread(_), _) => Some(EdgeKind::Join),
            });
        let mut title = format!("{} {}", self.lifelines[step.actor].name, step.label);
        title.extend(
            step.place
                .iter()
                .map(|(path, line, _)| format!("\n{path}:{line}")),
        );
        let at = (step.place.as_ref())
            .and_then(|&(_, line, file)| Some(SourceLine { file: file?, line }));
        let tag = Tag {
            kind: kind.filter(|_| mark != Some(Mark::Wrong)),
            mark,
            at,
            ..Tag::titled(title)
        };
        let lines = wrapped(Face::Plain, &format!("{sign}{}", step.label), LINE_LENGTH);
        let blank = Text::plain(" ");
        let lines = if lines.is_empty() { vec![blank] } else { lines };
        Tile::new(Form::Step, lines.into_iter().take(4), tag)
    }

    /// A bar on a lock's lifeline, for as long as any thread holds it.
    fn draw_bars(&self, canvas: &mut Canvas, rows: &[Row], axes: &[i32]) {
        let bottom = canvas.size.height;
        for (lock, &axis) in axes.iter().enumerate() {
            let (mut holds, mut since, mut bars) = (0_usize, 0, Vec::new());
            let mut rows = rows.iter().peekable();
            let mut level = 0;
            for (index, step) in self.steps.iter().enumerate() {
                level = rows
                    .next_if(|it| it.number == index + 1)
                    .map_or(level, Row::level);
                if step.deed == Deed::Takes(lock) {
                    since = if holds == 0 { level } else { since };
                    holds += 1;
                } else if step.deed == Deed::Frees(lock) && holds > 0 {
                    holds -= 1;
                    bars.extend((holds == 0).then_some((since, level)));
                }
            }
            for (top, end) in bars
                .into_iter()
                .chain((holds > 0).then_some((since, bottom - 3)))
            {
                canvas.panel(
                    "bar",
                    size(BAR, end - top + 6).at(axis - BAR / 2, top - 3),
                    2,
                );
                canvas.marks.insert(Mark::Held);
            }
        }
    }
}

/// Lifelines are as close as they can be with no step reaching the next, and room for each arrow.
fn axes(heads: &[Tile], rows: &[Row], left: i32) -> Vec<i32> {
    let mut axes: Vec<i32> = Vec::new();
    for (index, head) in heads.iter().enumerate() {
        let half = head.size().width / 2;
        let mut axis = match axes.last() {
            Some(before) => before + heads[index - 1].size().width / 2 + 14 + half,
            None => left + half,
        };
        for row in rows {
            let (actor, half) = (row.step.actor, row.tile.size().width / 2);
            let other = row.step.deed.other().filter(|&it| it != actor);
            if actor == index || actor + 1 == index {
                axis = axis.max(axes.last().map_or(left, |it| it + 2 * BAR) + half);
            }
            if let Some(other) = other.filter(|&it| it.max(actor) == index) {
                axis = axis.max(axes[other.min(actor)] + half + 36);
            }
        }
        axes.push(axis);
    }
    axes
}

impl Lifeline {
    fn tile(&self) -> Tile {
        let mut tag = Tag::titled(format!("{}\n{}", self.name, self.noun).trim_end());
        let (form, lines) = match self.party {
            Party::Thread(thread) => {
                tag.thread = thread;
                (
                    Form::Thread,
                    [Text::name(&self.name), Text::small(&self.noun)],
                )
            }
            Party::Object(kind, object) => {
                (tag.kind, tag.object) = (kind, object);
                (Form::Pill, object_lines(&self.name, &self.noun))
            }
        };
        Tile::new(form, lines, tag)
    }
}

impl Row<'_> {
    fn level(&self) -> i32 {
        self.top + self.tile.size().height / 2
    }

    fn margin(&self) -> Text {
        let place =
            self.step.place.as_ref().map(|(path, line, _)| {
                format!("  {}:{line}", path.rsplit('/').next().unwrap_or(path))
            });
        Text::small(&format!("{}{}", self.number, place.unwrap_or_default()))
    }

    /// Its box sits on its own lifeline, and its arrow runs between that and the other.
    fn draw(&self, canvas: &mut Canvas, axes: &[i32]) {
        let (own, axis) = (self.tile.size(), axes[self.step.actor]);
        let rect = own.at(axis - own.width / 2, self.top);
        canvas.tile(&self.tile, rect);
        let Some(other) = self
            .step
            .deed
            .other()
            .map(|it| axes[it])
            .filter(|&it| it != axis)
        else {
            return;
        };
        let ends = match other < axis {
            true => [rect.x, other + BAR / 2],
            false => [rect.right(), other - BAR / 2],
        };
        let stroke = Stroke {
            points: &ends.map(|x| point(x, self.level())),
            direction: Direction::Across,
            heads: if matches!(self.step.deed, Deed::Gets(_)) {
                Heads::Start
            } else {
                Heads::End
            },
            label: None,
        };
        canvas.stroke(&stroke, &self.tile.tag);
    }
}
