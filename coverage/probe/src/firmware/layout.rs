//! Where each mark and each byte of state lies in the buffer, and the runtime that is built for it.

use super::dump::Header;
use super::format::CELLS_IN_MARK;
use super::pairing::{Objects, Pairing, Watched};
use super::{Firmware, Recipe, source_hash};
use std::borrow::Cow;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// The one crate that the runtime may depend on.
pub const CRITICAL_SECTION: &str = "critical-section";

macro_rules! sources {
    ($($path:literal,)*) => {
        [$(($path, include_str!(concat!("../../runtime/firmware/", $path)))),*]
    };
}

const MANIFEST: &str = include_str!("../../runtime/firmware/Cargo.toml.in");
const FLOW: &str = include_str!("../../runtime/rust/flow.rs");
const SOURCES: [(&str, &str); 13] = sources![
    "buffer.rs",
    "build.rs",
    "dump.rs",
    "format.rs",
    "future.rs",
    "handover.rs",
    "lib.rs",
    "mask.rs",
    "operation.rs",
    "semihosting.rs",
    "sink.rs",
    "site.rs",
    "thread.rs",
];

// Bytes of state, as the runtime's `thread.rs`, `mask.rs` and `sink.rs` use them.
const THREAD_BYTES: usize = 2;
const MASK_BYTES: usize = 9;
const SINK_BYTES: usize = 1;
/// The marks that say that an object was given up, and that its pairing had gone wrong.
const FLAGS: usize = 2;
const ALIGNMENT: usize = 4;

/// The marks of probes come first, and then those of each object.
pub struct Layout {
    pub probes: usize,
    pub objects: Objects,
    has_sink: bool,
    has_own_mask: bool,
}

/// Where the bytes of one object are.
pub struct Placed<'a> {
    pub object: &'a Watched,
    /// The first mark of each site that takes.
    pub rows: Vec<Option<usize>>,
    /// The first of its [`FLAGS`].
    pub lost: usize,
    state: usize,
}

/// The crate that the probes of one copy call.
pub struct Runtime {
    /// Names and texts.
    pub files: Vec<(&'static str, Cow<'static, str>)>,
    /// Each layout has its own, so that copies that share a target folder never share a runtime.
    pub version: String,
    pub needs_critical_section: bool,
    /// The size of the buffer.
    pub ram_bytes: usize,
    /// How much of it a dump must have.
    pub dump_bytes: usize,
}

impl Layout {
    pub fn new(probes: usize, objects: Objects, has_sink: bool, has_own_mask: bool) -> Self {
        Self {
            probes,
            objects,
            has_sink,
            has_own_mask,
        }
    }

    /// Those that are watched, with the numbers of marks and of bytes of state in all.
    pub fn place(&self) -> (Vec<Placed<'_>>, usize, usize) {
        let had_run = usize::from(self.has_sink) * self.probes.div_ceil(8);
        let (mut marks, mut state) = (self.probes, self.sink() + SINK_BYTES + had_run);
        let take = |next: &mut usize, count| std::mem::replace(next, *next + count);
        let watched = self.objects.values().flatten();
        let placed = watched.map(|object| {
            let width = object.givers.len().div_ceil(CELLS_IN_MARK);
            let sites = object.sites.iter();
            Placed {
                object,
                rows: Vec::from_iter(sites.map(|it| it.takes.then(|| take(&mut marks, width)))),
                lost: take(&mut marks, FLAGS),
                state: take(&mut state, state_bytes(object)),
            }
        });
        (placed.collect(), marks, state)
    }

    fn masks(&self) -> bool {
        let mut sites = self.objects.values().flatten().flat_map(|it| &it.sites);
        sites.any(|it| it.masks)
    }

    fn sink(&self) -> usize {
        THREAD_BYTES + usize::from(self.masks()) * MASK_BYTES
    }

    fn tables(&self) -> String {
        let (placed, marks, state) = self.place();
        let constants = [
            ("PROBES", self.probes),
            ("MARKS", marks),
            ("STATE", state),
            ("THREADS", 0),
            ("MASK", THREAD_BYTES),
            ("SINK", self.sink()),
        ];
        let constants =
            constants.map(|(name, value)| format!("pub const {name}: usize = {value};\n"));
        let (mut objects, mut sites) = (String::new(), Vec::new());
        for (index, it) in placed.iter().enumerate() {
            let (object, state, lost) = (it.object, it.state, it.lost);
            objects += &format!(
                "static OBJECT_{index}: Object = Object {{ pairing: Pairing::{:?}, state: {state}, \
                 slots: {}, tells_threads: {}, lost: {lost} }};\n",
                object.pairing, object.slots, object.tells_threads
            );
            for (site, row) in object.sites.iter().zip(&it.rows) {
                let giver = object.givers.iter().position(|&it| it == site.location);
                sites.push(format!(
                    "    Site {{ object: &OBJECT_{index}, giver: {}, row: {row:?}, masks: {} }},\n",
                    giver.map_or(0, |it| it + 1),
                    site.masks
                ));
            }
        }
        format!(
            "#[allow(unused_imports)]\nuse crate::site::{{Object, Pairing, Site}};\n{}{objects}\
             pub static SITES: [Site; {}] = [\n{}];\n",
            constants.concat(),
            sites.len(),
            sites.concat()
        )
    }
}

/// As the runtime's `handover.rs` uses them.
fn state_bytes(object: &Watched) -> usize {
    let own = match object.pairing {
        Pairing::Sole => 0,
        Pairing::Latest | Pairing::Lock => 1,
        Pairing::Oldest => 4,
        Pairing::Batch => 5,
    };
    usize::from(object.slots) * (1 + usize::from(object.tells_threads)) + own
}

impl Firmware<'_> {
    pub fn runtime(&self, recipe: Recipe) -> Runtime {
        let (_, marks, state) = self.layout.place();
        let header = Header {
            source: source_hash(&self.plan.pcfg.workspace),
            probes: self.fingerprint(),
            marks,
            recipe,
        };
        let (header, trailer) = header.encode();
        let array =
            |name, bytes: &[u8]| format!("pub const {name}: [u8; {}] = {bytes:?};\n", bytes.len());
        let tables = self.layout.tables() + &array("HEADER", &header) + &array("TRAILER", &trailer);
        let needs_critical_section = self.layout.has_own_mask && self.layout.masks();
        let version = format!("0.0.{}", xxh3_64(tables.as_bytes()) >> 16);
        let mut manifest = MANIFEST.replace("VERSION", &version);
        if needs_critical_section {
            manifest += &format!("{CRITICAL_SECTION} = \"1\"\n");
        }
        let fixed = SOURCES.into_iter().chain([("flow.rs", FLOW)]);
        let made = [
            ("layout.rs", tables.into()),
            ("Cargo.toml", manifest.into()),
        ];
        let dump_bytes = header.len() + marks + trailer.len();
        Runtime {
            files: fixed.map(|it| (it.0, it.1.into())).chain(made).collect(),
            version,
            needs_critical_section,
            ram_bytes: (dump_bytes + state).next_multiple_of(ALIGNMENT),
            dump_bytes,
        }
    }

    /// Marks mean the same under two plans that agree in this.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hash = Xxh3::new();
        for (file, rewriting) in self.plan.rewritings() {
            hash.update(rewriting.text(&file.text).replace("\r\n", "\n").as_bytes());
        }
        for number in 0..self.layout.probes as u32 {
            hash.update(format!("{:?}", self.plan.meaning(number).map(|it| it.1)).as_bytes());
        }
        hash.update(self.layout.tables().as_bytes());
        hash.digest()
    }
}
