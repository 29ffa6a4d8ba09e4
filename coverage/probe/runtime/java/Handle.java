package threadchart.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;

/** What a join of one thread or future waits for: tasks, or a completion by hand. */
final class Handle {
    private static final WeakTable<Handle> ALL = new WeakTable<>();
    /** An endless chain of stages forgets its oldest. */
    private static final int MAX_SPAWNS = 64;
    /** How long a woken waiter gives a completer to learn whether it was the first. */
    private static final long SETTLING_NANOS = 50_000_000;

    private final List<Spawn> spawns = new ArrayList<>(1);
    private volatile int completers;
    private volatile Mark completedBy;
    volatile boolean wasContested;
    /** It is a {@code FutureTask} whose body will ask what started it. */
    volatile boolean hasWatchedBody;
    private Spawn submission;

    static Handle of(Object handle) {
        Handle known = ALL.get(handle);
        return known != null ? known : ALL.keepFirst(handle, new Handle());
    }

    static List<Spawn> spawnsOf(Object handle) {
        Handle known = ALL.get(handle);
        return known == null ? Collections.<Spawn>emptyList() : known.spawns();
    }

    private synchronized List<Spawn> spawns() {
        return new ArrayList<>(spawns);
    }

    synchronized void add(Spawn spawn) {
        if (!spawns.contains(spawn)) {
            spawns.add(spawn);
        }
        if (spawns.size() > MAX_SPAWNS) {
            spawns.remove(mostDispensable());
        }
    }

    /** The oldest that another from its site can stand for, or else the oldest. */
    private int mostDispensable() {
        for (int i = 0; i < spawns.size(); i++) {
            for (int j = i + 1; j < spawns.size(); j++) {
                if (spawns.get(i).site == spawns.get(j).site) {
                    return i;
                }
            }
        }
        return 0;
    }

    /** Gives false unless the task's run can be put down to this submission. */
    synchronized boolean submit(Spawn spawn) {
        hasWatchedBody &= submission == null;
        submission = spawn;
        return hasWatchedBody;
    }

    /** What made this thread run the task's body; null for a plain call. */
    synchronized Spawn starter(Carrier carrier) {
        Spawn spawn = carrier.arriving;
        carrier.arriving = null;
        if (spawn == null && hasWatchedBody && completers == 0) {
            spawn = submission;
        }
        if (spawn != null) {
            add(spawn);
        }
        return spawn;
    }

    synchronized void beginCompleting() {
        wasContested |= completers > 0;
        completers++;
    }

    /** With null if the future was complete already. */
    synchronized void endCompleting(Mark winner) {
        if (winner != null) {
            completedBy = winner;
        }
        completers--;
    }

    /** A join or a get has returned, or has thrown what its task threw. */
    static void joined(Carrier carrier, int site, Object subject) {
        carrier.test().reach(site);
        if (subject == null || !isOver(subject)) {
            return;
        }
        Handle handle = ALL.get(subject);
        if (handle == null) {
            carrier.blind(site, "unseen code started or completed what it waits for");
            return;
        }
        Mark completer = handle.completer(carrier, site);
        carrier.took(Kind.SIGNAL, completer, site, Creations.siteOf(subject));
        for (Spawn spawn : handle.spawns()) {
            if (subject instanceof Thread || spawn.hasEnded && completer == null) {
                spawn.joined(carrier, site);
            }
        }
    }

    /** Only a {@code join} can get here otherwise. Any other future may be a mock, and is not asked. */
    private static boolean isOver(Object subject) {
        if (subject instanceof Thread) {
            return ((Thread) subject).getState() == Thread.State.TERMINATED;
        }
        boolean hasJoin = subject instanceof ForkJoinTask || subject.getClass() == CompletableFuture.class;
        return !hasJoin || ((Future<?>) subject).isDone() && !((Future<?>) subject).isCancelled();
    }

    private Mark completer(Carrier carrier, int site) {
        for (long start = System.nanoTime(); completers > 0 && completedBy == null; Thread.yield()) {
            if (System.nanoTime() - start > SETTLING_NANOS) {
                carrier.blind(site, "the call that completed its future was still running later stages");
                break;
            }
        }
        return completedBy;
    }
}
