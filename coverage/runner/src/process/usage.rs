//! What processes use of the machine. Known only where there is a `/proc`.

use rustix::process::Pid;
use std::fs;
use std::path::Path;
use std::time::Duration;

#[derive(Default)]
pub struct Usage {
    /// With that of their children that have ended.
    pub cpu: Duration,
    /// Resident bytes.
    pub memory: u64,
    /// One of their threads runs, or waits only for a processor.
    pub is_runnable: bool,
}

/// The fields of a `stat` file, from the state on.
struct Stat(Vec<String>);

impl Usage {
    pub fn of(processes: &[Pid]) -> Self {
        let mut usage = Self::default();
        for process in processes {
            let folder = Path::new("/proc").join(process.to_string());
            let Some(stat) = Stat::read(&folder) else {
                continue;
            };
            usage.cpu += stat.time(Stat::OWN_TIMES) + stat.time(Stat::CHILDRENS_TIMES);
            usage.memory += stat.number(Stat::RESIDENT_PAGES) * rustix::param::page_size() as u64;
            let threads = fs::read_dir(folder.join("task")).into_iter().flatten();
            let mut threads = threads.filter_map(|it| Stat::read(&it.ok()?.path()));
            usage.is_runnable = usage.is_runnable || threads.any(|it| it.field(0) == "R");
        }
        usage
    }
}

/// The processor time of all our children that have ended.
pub fn of_ended_children() -> Option<Duration> {
    Some(Stat::read(Path::new("/proc/self"))?.time(Stat::CHILDRENS_TIMES))
}

impl Stat {
    const OWN_TIMES: [usize; 2] = [11, 12];
    const CHILDRENS_TIMES: [usize; 2] = [13, 14];
    const RESIDENT_PAGES: usize = 21;

    fn read(folder: &Path) -> Option<Self> {
        let fields = read_fields(folder)?;
        let fields = fields.split_whitespace().take(Self::RESIDENT_PAGES + 1);
        Some(Self(fields.map(str::to_owned).collect()))
    }

    fn field(&self, position: usize) -> &str {
        self.0.get(position).map_or("", String::as_str)
    }

    fn number(&self, position: usize) -> u64 {
        self.field(position).parse().unwrap_or(0)
    }

    fn time(&self, [user, system]: [usize; 2]) -> Duration {
        let ticks = self.number(user) + self.number(system);
        Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
    }
}

/// `STATE PARENT …`, of the process or thread with this folder.
pub fn read_fields(folder: &Path) -> Option<String> {
    let stat = fs::read(folder.join("stat")).ok()?;
    // They follow `PID (NAME)`, where the name may hold anything.
    Some(
        String::from_utf8_lossy(&stat)
            .rsplit(')')
            .next()?
            .to_owned(),
    )
}
