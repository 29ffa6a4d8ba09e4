package threadchart.runtime;

import java.util.ArrayDeque;
import java.util.concurrent.Semaphore;

/** Who gave the permits that a semaphore has. They are all alike, so the oldest goes first. */
final class Permits {
    /** Beyond this, the oldest permits lose their givers. */
    private static final int MAX_BATCHES = 4096;

    private final int made;
    private final ArrayDeque<Batch> batches = new ArrayDeque<>();
    /** Those that go first and have no known giver. Negative while the semaphore is in debt. */
    private long anonymous;
    private long total;
    private int callsUnderWay;

    private static final class Batch {
        final Mark giver;
        long count;

        Batch(Mark giver) {
            this.giver = giver;
        }
    }

    Permits(int made) {
        this.made = made;
    }

    /** Gives false if unseen code has changed the count, so that givers were forgotten. */
    synchronized boolean beginCall(Semaphore real) {
        if (callsUnderWay++ > 0 || real.availablePermits() == total) {
            return true;
        }
        boolean isHarmless = batches.isEmpty();
        batches.clear();
        total = anonymous = real.availablePermits();
        return isHarmless;
    }

    synchronized void give(Mark giver, int count) {
        total += count;
        long repaid = Math.min(count, Math.max(0, -anonymous));
        anonymous += repaid;
        if (count > repaid) {
            Batch last = batches.peekLast();
            if (last == null || last.giver.site != giver.site || last.giver.strand != giver.strand) {
                batches.add(last = new Batch(giver));
            }
            last.count += count - repaid;
        }
        if (batches.size() > MAX_BATCHES) {
            anonymous += batches.remove().count;
        }
    }

    synchronized void endCall(Carrier carrier, int site, int taken) {
        callsUnderWay--;
        long wanted = taken - Math.min(taken, Math.max(0, anonymous));
        anonymous -= taken - wanted;
        total -= taken;
        while (wanted > 0 && !batches.isEmpty()) {
            Batch oldest = batches.peek();
            long share = Math.min(wanted, oldest.count);
            wanted -= share;
            oldest.count -= share;
            if (oldest.count == 0) {
                batches.remove();
            }
            carrier.took(Kind.SIGNAL, oldest.giver, site, made);
        }
        // Unseen code gave the rest.
        total += wanted;
    }
}
