package threadchart.runtime;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The facade of a {@link CountDownLatch}. Each count that was still needed pairs with each wait. */
final class WatchedLatch extends CountDownLatch {
    private static final WeakTable<Marks> COUNTS = new WeakTable<>();

    private final int site;
    private final CountDownLatch real;
    private final Marks counts;

    private WatchedLatch(int site, CountDownLatch real, Marks counts) {
        super(0);
        this.site = site;
        this.real = real;
        this.counts = counts;
    }

    static CountDownLatch of(Carrier carrier, int site, CountDownLatch real) {
        if (real.getClass() != CountDownLatch.class) {
            carrier.blind(site, "its latch is of a subclass");
            return real;
        }
        Marks counts = COUNTS.get(real);
        return new WatchedLatch(site, real, counts != null ? counts : COUNTS.keepFirst(real, new Marks()));
    }

    @Override
    public void countDown() {
        Mark mark = Carrier.current().reach(site);
        synchronized (counts) {
            if (real.getCount() > 0) {
                counts.add(mark);
            }
            real.countDown();
        }
    }

    @Override
    public void await() throws InterruptedException {
        Carrier.current().test().reach(site);
        real.await();
        opened();
    }

    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        Carrier.current().test().reach(site);
        boolean isOpen = real.await(time, unit);
        if (isOpen) {
            opened();
        }
        return isOpen;
    }

    private void opened() {
        counts.ended(Carrier.current(), site, Creations.siteOf(real));
    }
}
