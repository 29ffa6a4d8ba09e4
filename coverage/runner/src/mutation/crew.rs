//! The jobs that run tests side by side, each with its own warden, logs and temporary folder.

use super::Failure;
use crate::Signals;
use crate::disk;
use crate::error::{At, Error};
use crate::process::Ending;
use crate::process::warden::{Account, Close, Limits, Order, Task, Warden};
use crate::rust::LOG_VARIABLE;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use tempfile::TempDir;

/// Of a command's output, so much is read from its start and from its end.
const READ_BYTES: u64 = 8 << 20;

pub struct Crew {
    pub jobs: Vec<Job>,
    folder: PathBuf,
    /// To each warden; `None` once a signal has asked us to stop.
    lines: Arc<Mutex<Option<Vec<UnixStream>>>>,
}

pub struct Job {
    warden: Warden,
    folder: PathBuf,
    /// A test that is stopped leaves its files behind.
    temporary: TempDir,
}

/// What one command left.
pub struct Remains {
    pub account: Account,
    pub output: String,
    /// One for each process, the oldest first.
    pub logs: Vec<String>,
}

impl Crew {
    /// With one job. From here on, a signal makes every run fail with [`Failure::Interrupted`].
    pub fn new(folder: PathBuf) -> Result<Self, Failure> {
        disk::remove(&folder)?;
        let lines = Arc::new(Mutex::new(Some(Vec::<UnixStream>::new())));
        let (signals, shared) = (Signals::catch().at(&folder)?, lines.clone());
        thread::spawn(move || {
            signals.await_request();
            let lines = shared.lock().ok().and_then(|mut it| it.take());
            for line in lines.into_iter().flatten() {
                let _ = line.shutdown(Shutdown::Write);
            }
        });
        let jobs = Vec::new();
        let mut crew = Self {
            jobs,
            folder,
            lines,
        };
        crew.resize(1)?;
        Ok(crew)
    }

    pub fn resize(&mut self, count: usize) -> Result<(), Failure> {
        self.jobs.truncate(count.max(1));
        while self.jobs.len() < count {
            let folder = self.folder.join(self.jobs.len().to_string());
            disk::make_folder(&folder, None)?;
            let warden = Warden::start().at(Path::new("threadchart"))?;
            let mut lines = self.lines.lock().map_err(|_| Failure::Interrupted)?;
            let lines = lines.as_mut().ok_or(Failure::Interrupted)?;
            lines.push(warden.line().at(&folder)?);
            self.jobs.push(Job {
                warden,
                folder,
                temporary: TempDir::with_prefix("tc").at(&std::env::temp_dir())?,
            });
        }
        Ok(())
    }

    pub fn first(&mut self) -> &mut Job {
        &mut self.jobs[0]
    }

    /// Has the jobs work through `items`, and hands each result to `take` on this thread.
    pub fn share<Item: Sync, Done: Send>(
        &mut self,
        items: &[Item],
        work: impl Fn(&mut Job, &Item) -> Result<Done, Failure> + Sync,
        mut take: impl FnMut(&Item, Done),
    ) -> Result<(), Failure> {
        let (next, work) = (&AtomicUsize::new(0), &work);
        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            for job in &mut self.jobs {
                let sender = sender.clone();
                scope.spawn(move || {
                    while let Some(item) = items.get(next.fetch_add(1, Relaxed)) {
                        let result = work(job, item);
                        if result.is_err() {
                            next.store(items.len(), Relaxed);
                        }
                        let _ = sender.send((item, result));
                    }
                });
            }
            drop(sender);
            let mut failure = None;
            for (item, result) in results {
                match result {
                    Ok(done) => take(item, done),
                    Err(cause) => drop(failure.get_or_insert(cause)),
                }
            }
            failure.map_or(Ok(()), Err)
        })
    }
}

impl Job {
    pub fn run(
        &mut self,
        task: &Task,
        variables: &[(&str, String)],
        limits: Limits,
    ) -> Result<Remains, Failure> {
        let (logs, output) = (self.folder.join("logs"), self.folder.join("output"));
        disk::remove(&logs)?;
        disk::make_folder(&logs, None)?;
        let folders = [
            (LOG_VARIABLE, logs.as_path()),
            (threadchart_probe::java::runtime::LOG_VARIABLE, &logs),
            ("TMPDIR", self.temporary.path()),
        ];
        let folders = folders.map(|(name, it)| (name, it.to_string_lossy().into_owned()));
        let variables = folders.iter().chain(variables);
        let mut task = task.clone();
        (task.environment).extend(variables.map(|(name, it)| (name.to_string(), it.clone())));

        let order = Order {
            task,
            limits,
            output,
        };
        let account = self.warden.run(&order).ok_or(Failure::Interrupted)?;
        let account = account.map_err(|cause| Error::Start {
            program: order.task.command.first().cloned().unwrap_or_default(),
            folder: order.task.folder.clone(),
            cause,
        })?;
        let remains = Remains {
            account,
            output: read_ends(&order.output).at(&order.output)?,
            logs: read_logs(&logs)?,
        };
        if !remains.has_passed() {
            let left = fs::read_dir(self.temporary.path()).into_iter().flatten();
            left.flatten().try_for_each(|it| disk::remove(&it.path()))?;
        }
        Ok(remains)
    }
}

impl Remains {
    pub fn has_passed(&self) -> bool {
        self.account.close == Close::Ended(Ending::Passed)
    }
}

pub fn read_logs(folder: &Path) -> Result<Vec<String>, Error> {
    let files = fs::read_dir(folder).at(folder)?.flatten();
    let mut files = Vec::from_iter(files.map(|it| it.path()));
    files.sort_by_cached_key(|it| (it.metadata().and_then(|it| it.created()).ok(), it.clone()));
    let read = |it: &PathBuf| Ok(String::from_utf8_lossy(&fs::read(it).at(it)?).into_owned());
    files.iter().map(read).collect()
}

fn read_ends(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > 2 * READ_BYTES {
        (&file).take(READ_BYTES).read_to_end(&mut bytes)?;
        file.seek(SeekFrom::End(-(READ_BYTES as i64)))?;
    }
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
