//! The source of seeded random Java programs, whose threads lock, send, receive and wait.

use fastrand::Rng;

const FIELDS: &str = "
    static final Object a = new Object(), b = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final ReadWriteLock table = new ReentrantReadWriteLock();
    static final BlockingQueue<String> queue = new ArrayBlockingQueue<>(1);
    static final Semaphore permits = new Semaphore(1);
    static final CountDownLatch ready = new CountDownLatch(1);
";

pub fn program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let threads = rng.usize(2..4);
    let mut main = String::new();
    for thread in 0..threads {
        let body = block(rng, 2);
        main += &format!(
            "Thread t{thread} = new Thread(() -> {{ try {{\n{body}}} catch (InterruptedException e) {{ }} }});\n"
        );
        main += &format!("t{thread}.start();\n");
    }
    main += &statement(rng, 1);
    main += "ready.countDown();\n";
    for thread in (0..threads).filter(|_| rng.bool()) {
        main += &format!("t{thread}.join();\n");
    }
    format!(
        "import java.util.concurrent.*;\nimport java.util.concurrent.locks.*;\nclass Main {{{FIELDS}\
         public static void main(String[] arguments) throws Exception {{\n{main}}}\n}}\n"
    )
}

fn block(rng: &mut Rng, depth: usize) -> String {
    (0..rng.usize(1..3))
        .map(|_| statement(rng, depth))
        .collect()
}

fn statement(rng: &mut Rng, depth: usize) -> String {
    const SIMPLE: [&str; 8] = [
        "queue.put(\"m\"); queue.take();",
        "queue.offer(\"m\");",
        "queue.poll();",
        "ready.await();",
        "ready.countDown();",
        "synchronized (a) { a.notifyAll(); }",
        "synchronized (a) { a.wait(10); }",
        "Thread.sleep(1);",
    ];
    const AROUND: [(&str, &str); 9] = [
        ("synchronized (a) {", "}"),
        ("synchronized (b) {", "}"),
        ("lock.lock();", "lock.unlock();"),
        ("if (lock.tryLock()) {", "lock.unlock(); }"),
        ("table.readLock().lock();", "table.readLock().unlock();"),
        ("table.writeLock().lock();", "table.writeLock().unlock();"),
        ("permits.acquire();", "permits.release();"),
        ("if (Math.random() < 0.5) {", "}"),
        ("while (Math.random() < 0.5) {", "}"),
    ];
    if depth == 0 || rng.u8(..3) == 0 {
        return format!("{}\n", SIMPLE[rng.usize(..SIMPLE.len())]);
    }
    let (open, close) = AROUND[rng.usize(..AROUND.len())];
    format!("{open}\n{}{close}\n", statement(rng, depth - 1))
}
