//! Seeded random programs and charts, with names that hold markup.

use fastrand::Rng;
use std::fmt::Write;

/// Threads that share some locks, queues and latches, from within branches, loops and handlers.
pub fn program(seed: u64, threads: usize, objects: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let mut java = "import java.util.concurrent.*;\nclass Main {\nstatic int n;\n".to_owned();
    for it in 0..objects {
        writeln!(java, "static final Object lock{it} = new Object();").unwrap();
        writeln!(
            java,
            "static final BlockingQueue<String> queue{it} = new LinkedBlockingQueue<>();"
        )
        .unwrap();
        writeln!(
            java,
            "static final CountDownLatch latch{it} = new CountDownLatch(1);"
        )
        .unwrap();
    }
    let mut main = String::new();
    for it in 0..threads {
        let body = statements(&mut random, objects, 2);
        writeln!(
            java,
            "static void work{it}() {{ try {{\n{body}}} catch (Exception e) {{ n--; }} }}"
        )
        .unwrap();
        let name = format!("<b>{}&{it}", "W".repeat(random.usize(..40)));
        let start =
            format!("Thread t{it} = new Thread(Main::work{it}, \"{name}\"); t{it}.start();");
        match random.u8(..4) {
            0 => writeln!(main, "for (String each : all) {{ {start} }}").unwrap(),
            _ => writeln!(main, "{start}\nif (n > {it}) t{it}.join();").unwrap(),
        }
    }
    java + "public static void main(String[] all) throws Exception {\n" + &main + "}\n}\n"
}

fn statements(random: &mut Rng, objects: usize, depth: u8) -> String {
    let statement = |random: &mut Rng| {
        let (it, choice) = (
            random.usize(..objects),
            random.u8(..if depth == 0 { 5 } else { 10 }),
        );
        let mut inner = || statements(random, objects, depth - 1);
        match choice {
            0 => format!("queue{it}.put(\"</text><script>\u{7}\u{202e}\");\n"),
            1 => format!("queue{it}.take();\n"),
            2 => format!("latch{it}.countDown();\n"),
            3 => format!("latch{it}.await();\n"),
            4 => format!("synchronized (lock{it}) {{ n++; }}\n"),
            5 => format!(
                "if (n < {it} && n > 0) {{\n{}}} else {{\n{}}}\n",
                inner(),
                inner()
            ),
            6 => format!("while (n != {it}) {{\n{}}}\n", inner()),
            7 => format!("synchronized (lock{it}) {{\n{}}}\n", inner()),
            8 => format!(
                "switch (n) {{ case 1: case 2:\n{}break; case 3:\n{}}}\n",
                inner(),
                inner()
            ),
            _ => format!("try {{\n{}}} finally {{ n++; }}\n", inner()),
        }
    };
    (0..random.usize(1..=3))
        .map(|_| statement(random))
        .collect()
}

/// Nested and parallel states with histories, and transitions between any two.
pub fn chart(seed: u64, states: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let mut open: Vec<&str> = Vec::new();
    let mut scxml = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">"#.to_owned();
    for it in 0..states {
        let may_nest = it + 1 < states && open.len() < 3 && random.u8(..3) == 0;
        let element = if may_nest && random.bool() {
            "parallel"
        } else {
            "state"
        };
        write!(scxml, r#"<{element} id="s{it}">"#).unwrap();
        for _ in 0..random.u8(..4) {
            let (event, target) = ("e".repeat(random.usize(1..30)), random.usize(..states));
            write!(scxml, r#"<transition event="{event}" target="s{target}"/>"#).unwrap();
        }
        open.push(element);
        if may_nest && random.bool() {
            let next = it + 1;
            write!(
                scxml,
                r#"<history id="h{it}"><transition target="s{next}"/></history>"#
            )
            .unwrap();
        }
        let closing = if may_nest {
            0
        } else {
            random.usize(1..=open.len().min(2))
        };
        for element in open.split_off(open.len() - closing).iter().rev() {
            write!(scxml, "</{element}>").unwrap();
        }
    }
    open.iter()
        .rev()
        .for_each(|it| write!(scxml, "</{it}>").unwrap());
    scxml + "</scxml>"
}
