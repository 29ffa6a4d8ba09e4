package threadchart.runtime;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import jdk.internal.vm.annotation.DontInline;

/**
 * Which probes of one file the only running test has passed. The stub reads the flags itself, and
 * calls here when one is down. While several tests run, all stay down.
 */
final class Flags implements IntConsumer {
    private static final Queue<WeakReference<boolean[]>> ALL = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger LOWERINGS = new AtomicInteger();

    private final int first;
    private final boolean[] raised;

    Flags(int first, boolean[] raised) {
        this.first = first;
        this.raised = raised;
        ALL.add(new WeakReference<>(raised));
    }

    static void lowerAll() {
        LOWERINGS.incrementAndGet();
        for (Iterator<WeakReference<boolean[]>> files = ALL.iterator(); files.hasNext(); ) {
            boolean[] raised = files.next().get();
            if (raised == null) {
                files.remove();
            } else {
                Arrays.fill(raised, false);
            }
        }
    }

    @Override
    @DontInline
    public void accept(int probe) {
        int lowerings = LOWERINGS.get();
        Test test = Tests.sole;
        if (test == null) {
            Carrier.current().test().hit(probe);
            return;
        }
        test.hit(probe);
        raised[probe - first] = true;
        // An update and not a read, so that the flag is seen by whoever lowers it next.
        if (LOWERINGS.getAndAdd(0) != lowerings) {
            raised[probe - first] = false;
        }
    }
}
