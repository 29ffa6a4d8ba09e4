package threadchart.runtime;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** Gates, at which a thread asks threadchart whether to go on. The answer comes when it may. */
final class Steering {
    static final boolean IS_ON = Census.start(Line.connect());

    private static final int PASS_SLOTS = 1 << 12;
    /** The key of a gate in a test, and how many more visits of it ask nothing. */
    private static final AtomicLongArray PASSES = IS_ON ? new AtomicLongArray(PASS_SLOTS) : null;
    private static final WeakTable<Long> IDS = IS_ON ? new WeakTable<Long>() : null;
    /** The owner of all static fields. */
    private static final Object STATICS = new Object();
    private static final AtomicLong LAST_ID = new AtomicLong();

    private Steering() {}

    /** Before a hook. Locks have gates of their own, which know the halves of a lock for one. */
    static void before(Hook hook, int site, int detail, Object subject) {
        switch (hook) {
            case WATCH:
                if (!Facades.isOfLocks(detail)) {
                    gate(site, subject);
                }
                break;
            case GATE:
                if (subject != null) {
                    beforeLock(Carrier.current(), site, Monitor.of(Carrier.current(), subject));
                }
                break;
            case FUTURE: case JOINING:
                Stand.of(Carrier.current()).awaits(subject);
                gate(site, subject);
                break;
            case QUEUE: case WAIT: case NOTIFY: case START: case STAGE: case TOUCH:
                gate(site, subject);
                break;
            case LAUNCH:
                gate(site, STATICS);
                break;
            default:
        }
    }

    static void beforeAccess(int site, int detail, Object owner) {
        gate(site, Access.isStatic(detail) ? STATICS : owner);
    }

    static void beforeLock(Carrier carrier, int site, Sections lock) {
        if (!lock.isHeldBy(carrier)) {
            gate(site, lock);
        }
        Stand.of(carrier).wants(site, lock);
    }

    static void locked(Carrier carrier, int site, Sections lock) {
        Stand.of(carrier).wants(0, null);
        int key = key(carrier, site);
        long pass = PASSES.get(key & PASS_SLOTS - 1);
        if (pass >> 32 != key || (int) pass == 0) {
            Line.tell("took " + who(carrier) + " " + site + " " + idOf(lock));
        }
    }

    static void started(Spawn spawn) {
        Line.tell("start " + idOf(spawn) + " " + spawn.site + " " + who(Carrier.current()) + " " + spawn.test.number);
    }

    /** The thread, or the task that it runs. */
    static long who(Carrier carrier) {
        Spawn spawn = carrier.run == null ? null : carrier.run.soleSpawn();
        return spawn != null ? idOf(spawn) : who(carrier.thread);
    }

    static long who(Thread thread) {
        Spawn spawn = Spawn.thatStarted(thread);
        return idOf(spawn != null ? spawn : thread);
    }

    /** Two objects can have one hash code, but never one of these. */
    static long idOf(Object object) {
        Long known = IDS.get(object);
        return known != null ? known : IDS.keepFirst(object, LAST_ID.incrementAndGet());
    }

    private static void gate(int site, Object object) {
        Carrier carrier = Carrier.current();
        int key = key(carrier, site);
        int slot = key & PASS_SLOTS - 1;
        long pass = PASSES.get(slot);
        if (pass >> 32 == key && (int) pass > 0) {
            PASSES.compareAndSet(slot, pass, pass - 1);
            return;
        }
        Line line = object == null ? null : Line.take();
        if (line == null) {
            return;
        }
        Stand.of(carrier);
        String question = (guardsItself(object) ? "ask-safe " : "ask ") + who(carrier) + " " + site + " "
                + idOf(object) + " " + carrier.test().number + " " + line.number;
        int answer = Line.tell(question) ? line.answer() : -1;
        line.giveBack();
        PASSES.set(slot, (long) key << 32 | (answer < 0 ? Integer.MAX_VALUE : answer));
    }

    private static int key(Carrier carrier, int site) {
        return site + carrier.test().number * 0x9e3779b1;
    }

    /** Two threads may be in such a collection at once. */
    private static boolean guardsItself(Object object) {
        String name = object.getClass().getName();
        return name.startsWith("java.util.concurrent.") || name.startsWith("java.util.Collections$Synchronized")
                || object instanceof java.util.Vector || object instanceof java.util.Hashtable
                || object instanceof StringBuffer || object instanceof Enveloping;
    }
}
