package threadchart.runtime;

import java.util.concurrent.ForkJoinTask;

/** One start of a thread, or one submission of a task. */
final class Spawn {
    private static final WeakTable<Spawn> OF_THREADS = new WeakTable<>();

    final int site;
    final Object parent;
    final Test test;
    Pool pool = Pool.OF_SEPARATE_TASKS;
    /** Its task runs again and again, as one thread. */
    boolean repeats;
    final Object strand = new Object();
    /** Of a thread, which can be blocked before it comes to any probe. */
    Listing listing;

    /** The number of the function that it entered, once it has. */
    volatile int function;
    volatile boolean hasEnded;

    Spawn(Carrier carrier, int site) {
        this.site = site;
        this.parent = carrier.strand;
        this.test = carrier.test();
        if (Steering.IS_ON) {
            Steering.started(this);
        }
    }

    /** The subject is about to be started or forked. */
    static void start(Carrier carrier, int site, Object subject) {
        if (subject instanceof Thread && ((Thread) subject).getState() == Thread.State.NEW) {
            Spawn spawn = new Spawn(carrier, site);
            spawn.listing = Listing.of((Thread) subject);
            OF_THREADS.put(subject, spawn);
            Handle.of(subject).add(spawn);
        } else if (subject instanceof ForkJoinTask) {
            Backlog.add(carrier, subject, new Spawn(carrier, site));
        }
    }

    static Spawn thatStarted(Thread thread) {
        return OF_THREADS.get(thread);
    }

    void entered(Carrier carrier, int entry) {
        function = entry;
        carrier.test().edge(Kind.SPAWN, site, entry, 0, 0);
    }

    /** A join at this site has returned, and the thread or task is over. */
    void joined(Carrier carrier, int at) {
        if (function != 0) {
            carrier.test().edge(Kind.JOIN, function, at, 0, 0);
        }
    }
}
