package threadchart.runtime;

import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The facade of a {@link Phaser}. A phase cannot end before a party that is about to arrive does. */
final class WatchedPhaser extends Phaser {
    private static final WeakTable<Phases> ALL = new WeakTable<>();

    private final int site;
    private final Phaser real;
    private final Phases phases;

    /** The arrivals of the latest phases. */
    private static final class Phases {
        private final int[] numbers = new int[16];
        private final Marks[] arrivals = new Marks[numbers.length];

        synchronized Marks of(int phase) {
            int slot = phase % numbers.length;
            if (arrivals[slot] == null || numbers[slot] < phase) {
                numbers[slot] = phase;
                arrivals[slot] = new Marks();
            }
            return numbers[slot] == phase ? arrivals[slot] : new Marks();
        }
    }

    WatchedPhaser(int site, Phaser real) {
        this.site = site;
        this.real = real;
        Phases known = ALL.get(real.getRoot());
        this.phases = known != null ? known : ALL.keepFirst(real.getRoot(), new Phases());
    }

    @Override
    public int arrive() {
        noteArrival();
        return real.arrive();
    }

    @Override
    public int arriveAndDeregister() {
        noteArrival();
        return real.arriveAndDeregister();
    }

    @Override
    public int arriveAndAwaitAdvance() {
        return waited(noteArrival(), real.arriveAndAwaitAdvance());
    }

    @Override
    public int awaitAdvance(int phase) {
        return waited(noteWait(phase), real.awaitAdvance(phase));
    }

    @Override
    public int awaitAdvanceInterruptibly(int phase) throws InterruptedException {
        return waited(noteWait(phase), real.awaitAdvanceInterruptibly(phase));
    }

    @Override
    public int awaitAdvanceInterruptibly(int phase, long time, TimeUnit unit)
            throws InterruptedException, TimeoutException {
        return waited(noteWait(phase), real.awaitAdvanceInterruptibly(phase, time, unit));
    }

    /** Gives the phase that it arrives in. */
    private int noteArrival() {
        Mark mark = Carrier.current().reach(site);
        int phase = real.getPhase();
        if (phase >= 0 && real.getUnarrivedParties() > 0) {
            phases.of(phase).add(mark);
        }
        return phase;
    }

    private int noteWait(int phase) {
        Carrier.current().test().reach(site);
        return phase;
    }

    private int waited(int phase, int result) {
        // Termination sets the sign bit, whether or not the phase advanced.
        if (phase >= 0 && (real.getPhase() & Integer.MAX_VALUE) > phase) {
            phases.of(phase).ended(Carrier.current(), site, Creations.siteOf(real));
        }
        return result;
    }
}
