//! The `export` command: a view of a program or a model, in a file format.

mod svg;

use crate::arguments::Source;
use crate::commands::{Accesses, Answer};
use crate::explore::LimitOptions;
use crate::flat::Flattener;
use crate::input::Input;
use crate::output::{Out, printable, spare_inputs, to_file_or_stdout};
use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum};
use std::io::{self, Write};
use std::path::PathBuf;
use threadchart_draw as draw;
use threadchart_explore::Compiled;
use threadchart_machine::{self as machine, Model, Net, Statechart};

#[derive(Args)]
pub struct Export {
    /// The file format
    #[arg(long, value_enum)]
    format: Format,
    /// What to write [default: the format's own kind of model; for json, dot, svg and mermaid, the input's]
    #[arg(long, value_enum)]
    view: Option<View>,
    /// For svg: draw only the operations or states that synchronise; of a model, its outer states
    #[arg(long)]
    fold: bool,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Json,
    Dot,
    Svg,
    Mermaid,
    Pcml,
    Scxml,
    Promela,
    Pnml,
    Aut,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum View {
    /// The parallel control-flow graph of source
    Pcfg,
    /// States within states, and regions side by side
    Statechart,
    /// Every reachable state, and every step between them
    Flat,
    /// The threads of source, and the locks, channels and signals between them (svg only)
    Map,
}

const DEFAULT_STATES: usize = 1_000_000;
const TRY_FLAT: &str = "`--view flat` writes its reachable states in this format";

pub fn run(options: &Export) -> Result<Answer> {
    spare_inputs("--out", options.out.as_deref(), &options.source.paths)?;
    let is_picture = matches!(options.format, Format::Json | Format::Dot | Format::Mermaid);
    match (options.view, options.format) {
        (_, Format::Svg) => {}
        (Some(View::Map), _) => bail!("`--view map` can be written only as svg"),
        _ if options.fold => bail!("--fold applies only to `--format svg`"),
        (Some(View::Pcfg), _) if !is_picture => {
            bail!(
                "`--view pcfg` can be written as json, dot, svg or mermaid; the other formats hold `--view statechart` or `--view flat`"
            )
        }
        (Some(View::Statechart), Format::Aut) => bail!("aut can hold only `--view flat`"),
        _ => {}
    }
    // As for `analyze --out`, so that both write the same files.
    let input = Input::load(&options.source, Accesses::Plain)?;
    match (&input, options.view) {
        (Input::Program(analysis, selection, _), None | Some(View::Pcfg)) if is_picture => {
            analysis.ensure_few_edges()?;
            let pcfg = &analysis.pcfg;
            options.write(|out| match options.format {
                Format::Json => draw::write_json(pcfg, selection, &analysis.file_gaps(), out),
                Format::Dot => draw::write_dot(pcfg, selection, out),
                _ => draw::write_mermaid(pcfg, selection, out),
            })?;
        }
        (Input::File(file), Some(view @ (View::Pcfg | View::Map))) => {
            bail!(
                "only source has a `--view {}`, and {} is {}; leave --view out",
                if view == View::Map { "map" } else { "pcfg" },
                file.file,
                file.model.noun()
            )
        }
        _ if options.format == Format::Svg => options.svg(&input)?,
        _ => options.model(&input.model())?,
    }
    Ok(input.qualify(Answer::Complete))
}

impl Export {
    fn model(&self, model: &Model) -> Result<()> {
        let title = &self.source.title();
        let flattener = self.flattener(model);
        match (model, self.view) {
            _ if self.format == Format::Aut => self.flat(&flattener),
            (_, Some(View::Flat)) | (Model::Mealy(_) | Model::Lts(_), None) => {
                self.flat(&flattener)
            }
            (Model::Mealy(_) | Model::Lts(_), _) => self.flat_as_statechart(&flattener),
            (Model::Net(_), Some(_)) => {
                bail!("{title} is a Petri net, which has no statechart; {TRY_FLAT}")
            }
            _ if self.format == Format::Promela => self.promela(model),
            (Model::Statechart(chart), _) => self.statechart(chart),
            (Model::Net(net), None) => self.net(net),
        }
    }

    fn flat(&self, flattener: &Flattener) -> Result<()> {
        match (self.format, flattener.model) {
            (Format::Pcml | Format::Scxml, _) => return self.flat_as_statechart(flattener),
            (Format::Promela, Model::Mealy(_) | Model::Lts(_)) => {
                return self.promela(flattener.model);
            }
            (Format::Pnml, Model::Lts(system)) => return self.net(&system.to_net()),
            (Format::Aut, _) => {
                let system = flattener.lts()?;
                return self.write(|out| machine::write_aut(&system, out));
            }
            _ => {}
        }
        let mealy = flattener.mealy()?;
        match self.format {
            Format::Json => self.write(|out| machine::write_flat_json(&mealy, out)),
            Format::Dot => self.write(|out| machine::write_mealy_dot(&mealy, out)),
            Format::Mermaid => self.write(|out| machine::write_flat_mermaid(&mealy, out)),
            Format::Pnml => self.net(&mealy.to_net()),
            _ => self.promela(&Model::Mealy(mealy.into_owned())),
        }
    }

    fn exact_statechart(&self, flattener: &Flattener) -> Result<Statechart> {
        flattener.mealy()?.to_statechart().map_err(|why| {
            self.refusal(&format!("has no exact statechart: {why}; the flat machine can be written as dot, aut, pnml or promela"))
        })
    }

    fn flat_as_statechart(&self, flattener: &Flattener) -> Result<()> {
        let chart = self.exact_statechart(flattener)?;
        match self.format {
            Format::Promela | Format::Pnml => self.flat(flattener),
            _ => self.statechart(&chart),
        }
    }

    fn statechart(&self, chart: &Statechart) -> Result<()> {
        if self.format == Format::Pnml {
            let net = chart
                .to_net()
                .map_err(|why| self.refusal(&format!("has no exact net: {why}; {TRY_FLAT}")))?;
            return self.net(&net);
        }
        if chart.semantics == machine::Semantics::Harel
            && matches!(self.format, Format::Pcml | Format::Scxml)
        {
            return Err(self.refusal(&format!(
                "has steps that take a set of events, which SCXML and PcML lack; {TRY_FLAT}"
            )));
        }
        self.write(|out| match self.format {
            Format::Json => machine::write_json(chart, out),
            Format::Dot => machine::write_dot(chart, out),
            Format::Mermaid => machine::write_mermaid(chart, out),
            Format::Pcml => machine::write_pcml(chart, out),
            _ => machine::write_scxml(chart, out),
        })
    }

    fn net(&self, net: &Net) -> Result<()> {
        match self.format {
            Format::Json => self.write(|out| machine::write_net_json(net, out)),
            Format::Dot => self.write(|out| machine::write_net_dot(net, out)),
            Format::Mermaid => self.write(|out| machine::write_net_mermaid(net, out)),
            Format::Pnml => self.write(|out| machine::write_pnml(net, out)),
            _ => Err(self.refusal(&format!(
                "is a Petri net, which has no statechart; {TRY_FLAT}"
            ))),
        }
    }

    /// A chart that needs SCXML's step algorithm is one process, its flat machine.
    fn promela(&self, model: &Model) -> Result<()> {
        match Compiled::new(model) {
            Some(compiled) => {
                let text = compiled.promela()?;
                self.write(|out| out.write_all(text.as_bytes()))
            }
            None if self.view.is_none() => self.flat(&self.flattener(model)),
            None => Err(self.refusal(&format!(
                "is not a chart of plain regions, which Promela's processes need; {TRY_FLAT}"
            ))),
        }
    }

    fn flattener<'a>(&self, model: &'a Model) -> Flattener<'a> {
        Flattener {
            model,
            title: self.source.title(),
            limits: self.limits.or_states(DEFAULT_STATES),
        }
    }

    fn refusal(&self, predicate: &str) -> anyhow::Error {
        anyhow!(printable(&format!("{} {predicate}", self.source.title())))
    }

    fn write(&self, write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
        to_file_or_stdout(self.out.as_deref(), write)
    }
}
