package threadchart.runtime;

/** A thread in a wait on a monitor or a condition. The lock guards it. */
final class Waiter {
    final Thread thread = Thread.currentThread();
    final int site;
    /** It was still asleep when the signal now under way began. */
    boolean wasAsleep;
    Mark wokenBy;

    private final long start = System.nanoTime();
    private final long limitNanos;

    /** A limit of 0 is none. */
    Waiter(int site, long limitNanos) {
        this.site = site;
        this.limitNanos = limitNanos;
    }

    boolean mayHaveTimedOut() {
        return limitNanos != 0 && System.nanoTime() - start >= limitNanos;
    }
}
