package threadchart.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinWorkerThread;

/** What is known of one Java thread. Only that thread changes it. */
final class Carrier {
    private static final ThreadLocal<Carrier> CURRENT = new ThreadLocal<>();

    /** Passes a test on to the threads that libraries make for it. */
    private static final ThreadLocal<Test> INHERITED = new InheritableThreadLocal<Test>() {
        @Override
        protected Test childValue(Test inherited) {
            Carrier parent = CURRENT.get();
            return parent == null ? inherited : parent.test;
        }
    };

    final Thread thread = Thread.currentThread();
    final Notes notes = new Notes();
    final Listing listing;
    final Contention lookout = new Contention();
    /** The sections that it is in, the innermost last. */
    final List<Hold> holds = new ArrayList<>();

    /** The thread as the graph counts them: a pool's task is one of its own. */
    Object strand = new Object();
    Test test = Test.NONE;
    boolean isInTest;
    /** What started it or its task, until the entry function says which it is. */
    Spawn arriving;
    /** The innermost task that it runs. */
    Run run;
    boolean hasRunTasks;
    Monitor lastMonitor;
    /** The site of a read that is under way and is not watched. */
    int skippedRead;
    /** By the low bits of their keys. */
    final Cell[] recentCells = new Cell[64];
    boolean isInWait;

    private int offeredKey;
    private long offeredTag;
    int delivery;

    private Carrier() {
        // A fork/join worker serves every test, whichever made it.
        Test inherited = INHERITED.get();
        if (inherited != null && !(thread instanceof ForkJoinWorkerThread)) {
            test = inherited;
        }
        arriving = Spawn.thatStarted(thread);
        if (arriving != null) {
            test = arriving.test;
        }
        listing = arriving != null ? arriving.listing : Listing.of(thread);
    }

    static Carrier current() {
        Carrier carrier = CURRENT.get();
        return carrier != null ? carrier : install();
    }

    private static Carrier install() {
        Carrier carrier = new Carrier();
        CURRENT.set(carrier);
        return carrier;
    }

    /** The test that it works for. */
    Test test() {
        Test sole = Tests.sole;
        return sole != null ? sole : test.runners > 0 ? test : Test.NONE;
    }

    /** Notes that an operation was begun here. */
    Mark reach(int site) {
        test().reach(site);
        return new Mark(site, strand);
    }

    /** Logs a hand-over to this thread, if it came from a known place in another. */
    boolean took(Kind kind, Mark from, int site, int object) {
        boolean isEdge = from != null && from.strand != strand;
        if (isEdge) {
            test().edge(kind, from.site, site, object, 0);
        }
        return isEdge;
    }

    void blind(int site, String reason) {
        test().blind(site, reason);
    }

    /** The entry function of a thread or task has been entered. */
    void arrive(int function) {
        Spawn spawn = arriving;
        if (spawn != null) {
            arriving = null;
            spawn.entered(this, function);
        }
    }

    void setInWait(boolean waits) {
        isInWait = waits;
        if (listing != null) {
            listing.isInWait = waits;
        }
    }

    void offer(int key, long tag) {
        offeredKey = key;
        offeredTag = tag;
    }

    long claim(int key) {
        if (offeredKey != key) {
            return 0;
        }
        long tag = offeredTag;
        offeredTag = 0;
        return tag;
    }

    int takeDelivery() {
        int handle = delivery;
        delivery = 0;
        return handle;
    }
}
