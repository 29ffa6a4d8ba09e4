package threadchart.runtime;

import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The facade of a {@link CyclicBarrier}. Each party of a round signals each other one. */
final class WatchedBarrier extends CyclicBarrier {
    private static final WeakTable<Rounds> ALL = new WeakTable<>();

    private final int site;
    private final CyclicBarrier real;
    private final Rounds rounds;

    private static final class Round {
        final Marks parties = new Marks();
        int arrivals;
        boolean hasTripped;
    }

    private static final class Rounds {
        private final Marks everyone = new Marks();
        private Round latest = new Round();
        private int inside;
        /** A thread may be in another round than it was counted in, until all have left. */
        private boolean isMuddled;

        synchronized Round arrive(Mark mark, int parties) {
            if (latest.arrivals == parties) {
                isMuddled |= !latest.hasTripped;
                latest = new Round();
            }
            inside++;
            everyone.add(mark);
            latest.arrivals++;
            latest.parties.add(mark);
            return latest;
        }

        /** Gives false if it is not sure which sites met. */
        synchronized boolean leave(Round round, boolean hasTripped, int parties) {
            round.hasTripped |= hasTripped;
            isMuddled |= !hasTripped || round.arrivals < parties;
            boolean isSure = !isMuddled || everyone.sites() == 1;
            if (--inside == 0) {
                isMuddled = false;
                latest = new Round();
            }
            return isSure;
        }
    }

    WatchedBarrier(int site, CyclicBarrier real) {
        super(1);
        this.site = site;
        this.real = real;
        Rounds known = ALL.get(real);
        this.rounds = known != null ? known : ALL.keepFirst(real, new Rounds());
    }

    @Override
    public int await() throws InterruptedException, BrokenBarrierException {
        Round round = arrive();
        int index = -1;
        try {
            return index = real.await();
        } finally {
            leave(round, index >= 0);
        }
    }

    @Override
    public int await(long time, TimeUnit unit)
            throws InterruptedException, BrokenBarrierException, TimeoutException {
        Round round = arrive();
        int index = -1;
        try {
            return index = real.await(time, unit);
        } finally {
            leave(round, index >= 0);
        }
    }

    private Round arrive() {
        return rounds.arrive(Carrier.current().reach(site), real.getParties());
    }

    private void leave(Round round, boolean hasTripped) {
        boolean isSure = rounds.leave(round, hasTripped, real.getParties());
        if (hasTripped && isSure) {
            round.parties.ended(Carrier.current(), site, Creations.siteOf(real));
        } else if (hasTripped) {
            Carrier.current().blind(site, "it is not known which threads met in one round of its barrier");
        }
    }
}
