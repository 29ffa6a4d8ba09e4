package threadchart.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Numbers for the hand-overs of messages, which the probes on their uses carry along. */
final class Delivery {
    private static final Map<Fact, Integer> HANDLES = new ConcurrentHashMap<>();
    private static final Map<Integer, Fact> FACTS = new ConcurrentHashMap<>();
    private static final AtomicInteger COUNT = new AtomicInteger();

    private Delivery() {}

    /** The thread has taken the envelope at this site. */
    static void note(Carrier carrier, Envelope envelope, int site, int channel) {
        Mark sender = envelope.sender;
        carrier.delivery = 0;
        if (sender != null && sender.strand != carrier.strand) {
            carrier.test().edge(Kind.CHANNEL, sender.site, site, channel, envelope.tag);
            carrier.delivery = handleOf(new Fact(Kind.CHANNEL, sender.site, site, 0, envelope.tag));
        }
    }

    static void used(Carrier carrier, int handle, int probe) {
        Fact fact = FACTS.get(handle);
        if (fact != null) {
            carrier.test().use(fact.from, fact.to, fact.tag, probe);
        }
    }

    private static int handleOf(Fact fact) {
        Integer handle = HANDLES.get(fact);
        if (handle == null) {
            handle = COUNT.incrementAndGet();
            FACTS.put(handle, fact);
            HANDLES.put(fact, handle);
        }
        return handle;
    }
}
