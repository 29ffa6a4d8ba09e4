//! Seeded random threaded programs, as source and as instructions that know their lines.

pub const WORKERS: usize = 2;
/// The lock whose condition the workers wait on.
pub const MONITOR: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Java,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Lock(usize),
    Unlock(usize),
    Put,
    Take,
    CountDown,
    AwaitLatch,
    GivePermit,
    TakePermit,
    SetFlag,
    /// Skips so many instructions unless the flag is set.
    IfFlag(usize),
    AddItem,
    /// Waits on the monitor until there is an item, and takes it.
    AwaitItem,
    NotifyAll,
    Start(usize),
    Join(usize),
}

pub struct Program {
    pub file: &'static str,
    pub source: String,
    /// Those of `main` come last. A loop is unrolled.
    pub threads: Vec<Vec<(Instruction, u64)>>,
    /// The lines at which each worker is entered and left.
    pub ends: Vec<[u64; 2]>,
    pub capacity: usize,
    pub latch: usize,
    language: Language,
    state: u64,
}

impl Program {
    pub fn random(language: Language, seed: u64) -> Self {
        let mut program = Self {
            file: if language == Language::Java {
                "Main.java"
            } else {
                "main.rs"
            },
            source: String::new(),
            threads: Vec::new(),
            ends: Vec::new(),
            capacity: 1 + seed as usize % 2,
            latch: 1 + (seed as usize / 2) % 2,
            language,
            state: seed,
        };
        program.declare();
        program.threads.push(Vec::new());
        program.write(
            "public static void main(String[] a) throws Exception {",
            "fn main() {",
        );
        let mut main = Vec::new();
        for worker in 0..WORKERS {
            let entry = program.write(
                &format!("Thread t{worker} = new Thread(() -> {{ try {{"),
                &format!(
                    "let t{worker} = thread::Builder::new().name(\"t{worker}\".into()).spawn(|| {{"
                ),
            );
            program.statements(3);
            let exit = program.write(
                &format!("}} catch (Exception e) {{ }} }}, \"t{worker}\"); t{worker}.start();"),
                "}).unwrap();",
            );
            program.ends.push([entry, exit]);
            program.threads.push(Vec::new());
            main.push((
                Instruction::Start(worker),
                if language == Language::Java {
                    exit
                } else {
                    entry
                },
            ));
        }
        program.threads[WORKERS] = main;
        program.statements(2);
        for worker in 0..WORKERS {
            program.emit(
                &format!("t{worker}.join();"),
                &format!("t{worker}.join().unwrap();"),
                &[Instruction::Join(worker)],
            );
        }
        program.statements(1);
        // The chart has a variable only for a flag that something writes.
        program.emit(
            "flag = true;",
            "FLAG.store(true, Ordering::SeqCst);",
            &[Instruction::SetFlag],
        );
        program.write("} }", "}");
        program
    }

    fn declare(&mut self) {
        let java = format!(
            "import java.util.concurrent.*; class Main {{ static volatile boolean flag; static int items;
            static final Object l0 = new Object(), l1 = new Object(), l2 = new Object();
            static final BlockingQueue<String> queue = new ArrayBlockingQueue<>({});
            static final CountDownLatch latch = new CountDownLatch({});
            static final Semaphore permits = new Semaphore(0);",
            self.capacity, self.latch
        );
        let rust =
            "use std::sync::{Condvar, Mutex, atomic::{AtomicBool, Ordering}}; use std::thread;
            static L0: Mutex<()> = Mutex::new(()); static L1: Mutex<()> = Mutex::new(());
            static L2: Mutex<u32> = Mutex::new(0); static CHANGED: Condvar = Condvar::new();
            static FLAG: AtomicBool = AtomicBool::new(false);";
        self.write(&java, rust);
    }

    fn below(&mut self, bound: u64) -> usize {
        self.state = self
            .state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        ((self.state >> 33) % bound) as usize
    }

    /// Returns the line.
    fn write(&mut self, java: &str, rust: &str) -> u64 {
        self.source += if self.language == Language::Java {
            java
        } else {
            rust
        };
        self.source.push('\n');
        self.source.lines().count() as u64
    }

    fn own(&mut self) -> &mut Vec<(Instruction, u64)> {
        self.threads.last_mut().unwrap()
    }

    fn emit(&mut self, java: &str, rust: &str, instructions: &[Instruction]) {
        let line = self.write(java, rust);
        self.own().extend(instructions.iter().map(|&it| (it, line)));
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            let first = self.own().len();
            match self.below(6) {
                0 => {
                    self.emit(
                        "if (flag) {",
                        "if FLAG.load(Ordering::SeqCst) {",
                        &[Instruction::IfFlag(0)],
                    );
                    self.statement();
                    self.own()[first].0 = Instruction::IfFlag(self.own().len() - first - 1);
                }
                1 => {
                    self.write("for (int i = 0; i < 2; i++) {", "for _ in 0..2 {");
                    self.statement();
                    self.own().extend_from_within(first..);
                }
                _ => {
                    self.write("{", "{");
                    self.statement();
                }
            }
            self.write("}", "}");
        }
    }

    fn statement(&mut self) {
        use Instruction::*;
        let kinds = if self.language == Language::Java {
            17
        } else {
            8
        };
        match self.below(kinds) {
            kind @ 0..=2 => {
                let lock = kind % 2;
                self.emit(
                    &format!("synchronized (l{lock}) {{ }}"),
                    &format!("drop(L{lock}.lock().unwrap());"),
                    &[Lock(lock), Unlock(lock)],
                );
            }
            3 => {
                let [outer, inner] = [[0, 1], [1, 0]][self.below(2)];
                self.emit(
                    &format!("synchronized (l{outer}) {{"),
                    &format!("let outer = L{outer}.lock().unwrap();"),
                    &[Lock(outer)],
                );
                self.emit(
                    &format!("synchronized (l{inner}) {{ }}"),
                    &format!("drop(L{inner}.lock().unwrap());"),
                    &[Lock(inner), Unlock(inner)],
                );
                self.emit("}", "drop(outer);", &[Unlock(outer)]);
            }
            4 => self.emit(
                "flag = true;",
                "FLAG.store(true, Ordering::SeqCst);",
                &[SetFlag],
            ),
            5 | 6 => {
                self.emit(
                    "synchronized (l2) { items++;",
                    "let mut items = L2.lock().unwrap(); *items += 1;",
                    &[Lock(MONITOR), AddItem],
                );
                self.emit(
                    "l2.notifyAll(); }",
                    "CHANGED.notify_all();",
                    &[NotifyAll, Unlock(MONITOR)],
                );
            }
            7 => {
                self.emit(
                    "synchronized (l2) {",
                    "let mut items = L2.lock().unwrap();",
                    &[Lock(MONITOR)],
                );
                self.emit(
                    "while (items == 0) { l2.wait(); }",
                    "while *items == 0 { items = CHANGED.wait(items).unwrap(); }",
                    &[AwaitItem],
                );
                self.emit("items--; }", "*items -= 1;", &[Unlock(MONITOR)]);
            }
            8 | 9 => self.emit("queue.put(\"m\");", "", &[Put]),
            10 => self.emit("queue.take();", "", &[Take]),
            11 | 12 => self.emit("latch.countDown();", "", &[CountDown]),
            13 => self.emit("latch.await();", "", &[AwaitLatch]),
            14 | 15 => self.emit("permits.release();", "", &[GivePermit]),
            _ => self.emit("permits.acquire();", "", &[TakePermit]),
        }
    }
}
