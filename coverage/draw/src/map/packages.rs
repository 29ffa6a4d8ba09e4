//! The map of a large program: a small map for each of its busiest packages.

use super::folder_of;
use crate::Drawing;
use crate::atlas::{Atlas, SharedId};
use crate::canvas::{Canvas, Form, Tag, Tile};
use crate::diagram::Diagram;
use crate::geometry::{Direction, size};
use crate::layered::Reading;
use crate::text::{Face, PHRASE_LENGTH, Text};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use threadchart_ir::FileId;
use threadchart_pcfg::{ThreadId, counted};

const PACKAGES: usize = 15;
/// The most in one package's map.
const THREADS: usize = 4;
const OBJECTS: usize = 4;
const ARROWS: usize = 9;
/// With fewer folders than this, each file is a package.
const LEAST_FOLDERS: usize = 4;
const COLUMNS: usize = 3;
const GAP: i32 = 14;

/// The threads whose code begins there, and the objects that are made there.
#[derive(Default)]
struct Package {
    threads: Vec<ThreadId>,
    objects: Vec<SharedId>,
}

impl Atlas<'_> {
    pub(super) fn map_by_package(&self, threads: &[ThreadId], objects: &[SharedId]) -> Drawing {
        let folder = |path: &str| folder_of(path).len();
        let mut packages = self.packages(threads, objects, folder);
        if packages.len() < LEAST_FOLDERS {
            packages = self.packages(threads, objects, str::len);
        }
        let common = common_folder(packages.keys().copied());
        let mut busiest = Vec::from_iter(packages);
        busiest.sort_by_cached_key(|it| Reverse(self.bustle(&it.1)));
        let rest = busiest.split_off(PACKAGES.min(busiest.len()));
        let maps = busiest
            .iter()
            .map(|(name, it)| self.package_map(&name[common..], it));
        let mut notes = vec![format!(
            "With {} and {}, the map is folded by package. Each shows a few of the threads that begin in it and of the objects made in it. Starts, and arrows between packages, are on the map of each thread and object.",
            counted(threads.len(), "thread"),
            counted(objects.len(), "object"),
        )];
        if !rest.is_empty() {
            notes.push(format!(
                "Left out: {}, with {} and {}.",
                counted(rest.len(), "quieter package"),
                counted(rest.iter().map(|it| it.1.threads.len()).sum(), "thread"),
                counted(rest.iter().map(|it| it.1.objects.len()).sum(), "object"),
            ));
        }
        self.finish(columns(&Vec::from_iter(maps)), notes)
    }

    /// `length` says how much of a file's path names its package.
    fn packages(
        &self,
        threads: &[ThreadId],
        objects: &[SharedId],
        length: impl Fn(&str) -> usize,
    ) -> BTreeMap<&str, Package> {
        let pcfg = self.pcfg;
        let name = |file: FileId| {
            let path = &pcfg.workspace.files[file].shown_path;
            &path[..length(path)]
        };
        let mut packages = BTreeMap::<_, Package>::new();
        for &thread in threads {
            if let Some(&entry) = pcfg.threads[thread].entries.last() {
                let package = packages.entry(name(pcfg.frames[entry].function.file));
                package.or_default().threads.push(thread);
            }
        }
        for &object in objects {
            let package = packages.entry(name(self.shared[object].row.object(pcfg).created.file));
            package.or_default().objects.push(object);
        }
        packages
    }

    /// Threads that the source starts count most, and locks least.
    fn bustle(&self, package: &Package) -> usize {
        let started = (package.threads.iter())
            .filter(|&&it| self.is_started(it) && !self.uses_of(it).is_empty());
        let hand_overs = package.objects.iter().filter(|&&it| !self.is_lock(it));
        16 * started.count()
            + 8 * hand_overs.count()
            + package.objects.len()
            + package.threads.len()
    }

    fn package_map(&self, name: &str, package: &Package) -> (Tile, Canvas) {
        let is_local = |object| package.objects.binary_search(&object).is_ok();
        let mut threads = package.threads.clone();
        threads.sort_by_cached_key(|&thread| {
            let local = self.uses_of(thread).iter().filter(|it| is_local(it.object));
            let hands_over = local.clone().any(|it| !self.is_lock(it.object));
            Reverse((self.is_started(thread), hands_over, local.count() > 0))
        });
        threads.truncate(THREADS);
        let users = |object: SharedId| {
            let uses = self.shared[object].uses.iter();
            uses.filter(|it| threads.contains(&it.thread)).count()
        };
        let mut objects = package.objects.clone();
        objects.sort_by_cached_key(|&it| {
            let edges = self.ties.on(it).count();
            Reverse((users(it) > 0, !self.is_lock(it), edges))
        });
        let (mut names, mut arrows) = (Vec::new(), 0);
        objects.retain(|&it| {
            let (name, own) = (self.shared[it].name, users(it));
            let fits = names.len() < OBJECTS
                && arrows + own <= ARROWS
                && !names.contains(&name)
                && (own > 0 || arrows == 0);
            if fits {
                names.push(name);
                arrows += own;
            }
            fits
        });
        let share = |shown: usize, all: usize, noun| match shown == all {
            true => counted(all, noun),
            false => format!("{shown} of {}", counted(all, noun)),
        };
        let contents = format!(
            "{} · {}",
            share(threads.len(), package.threads.len(), "thread"),
            share(objects.len(), package.objects.len(), "object"),
        );
        let name = if name.is_empty() { "." } else { name };
        let lines = [
            Text::cut(Face::Name, name, PHRASE_LENGTH),
            Text::small(&contents),
        ];
        let heading = Tile::new(Form::Heading, lines, Tag::titled(name));
        (heading, self.bipartite(&threads, &objects))
    }

    /// The threads on the left, and the objects that they use on the right.
    fn bipartite(&self, threads: &[ThreadId], objects: &[SharedId]) -> Canvas {
        let mut diagram = Diagram::default();
        for &thread in threads {
            diagram.add(self.thread_tile(thread));
        }
        for &object in objects {
            let own = diagram.add(self.object_tile(object));
            for usage in &self.shared[object].uses {
                if let Some(thread) = threads.iter().position(|&it| it == usage.thread) {
                    let arrow = self.use_arrow(usage, thread, own);
                    diagram.connect(if arrow.from == thread {
                        arrow
                    } else {
                        arrow.turned()
                    });
                }
            }
        }
        diagram.draw(Direction::Across, Reading::Given).0
    }
}

/// The length of the folders that all the paths start with.
fn common_folder<'p>(mut sorted: impl DoubleEndedIterator<Item = &'p str>) -> usize {
    let first = sorted.next().unwrap_or_default();
    let last = sorted.next_back().unwrap_or(first);
    let same = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b);
    let slashes = same.enumerate().filter(|(_, it)| it.0 == b'/');
    slashes.last().map_or(0, |it| it.0 + 1)
}

/// Each panel goes to the column that is shortest so far.
fn columns(maps: &[(Tile, Canvas)]) -> Canvas {
    let mut columns = [const { Vec::new() }; COLUMNS];
    let height =
        |(heading, map): &(Tile, Canvas)| heading.size().height + map.size.height + 2 * GAP;
    for map in maps {
        let filled = |column: &&mut Vec<_>| column.iter().map(|&it| height(it) + GAP).sum::<i32>();
        if let Some(shortest) = columns.iter_mut().min_by_key(filled) {
            shortest.push(map);
        }
    }
    let (mut canvas, mut x) = (Canvas::default(), 0);
    for column in columns {
        let widths = column
            .iter()
            .map(|it| it.0.size().width.max(it.1.size.width));
        let (width, mut y) = (widths.max().unwrap_or(0) + 2 * GAP, 0);
        for panel in column {
            let (heading, map) = panel;
            canvas.panel("card", size(width, height(panel)).at(x, y), 10);
            canvas.tile(heading, heading.size().at(x + 4, y + 4));
            let top = y + heading.size().height + GAP;
            canvas.place(map, x + (width - map.size.width) / 2, top);
            y += height(panel) + GAP;
        }
        x += width + GAP;
    }
    canvas
}
