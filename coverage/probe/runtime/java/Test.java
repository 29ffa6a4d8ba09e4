package threadchart.runtime;

import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;

/** A test function while it runs. It logs each fact the first time that it sees it. */
final class Test {
    static final Test NONE = new Test(0);

    final int number;
    /** How many threads are in its function. Only {@link Tests} changes it. */
    volatile int runners;

    /** A bit for each probe. A race can lose one, which only logs a line twice. */
    private volatile long[] passed = new long[0];
    private final ConcurrentHashMap<Fact, Fact> facts = new ConcurrentHashMap<>();
    /** Some of those, which can be found without making another. */
    private final Fact[] recentEdges = new Fact[1024];

    Test(int number) {
        this.number = number;
    }

    void hit(int probe) {
        pass("hit ", probe);
    }

    void reach(int site) {
        pass("reach ", site);
    }

    void edge(Kind kind, int from, int to, int object, long tag) {
        int slot = slotOf(from, to);
        Fact fact = recentEdges[slot];
        if (fact != null && fact.is(kind, from, to, object, tag)) {
            return;
        }
        fact = new Fact(kind, from, to, object, tag);
        if (isNew(fact)) {
            log(fact, "edge ", kind.word + " " + from + " " + to + " " + object + " " + unsigned(tag));
        }
        recentEdges[slot] = fact;
    }

    boolean hasRecent(Kind kind, int from, int to) {
        Fact fact = recentEdges[slotOf(from, to)];
        return fact != null && fact.is(kind, from, to, 0, 0);
    }

    private int slotOf(int from, int to) {
        return from * 31 + to & recentEdges.length - 1;
    }

    void lock(int site, boolean waited) {
        String word = waited ? "waited" : "free";
        Fact fact = new Fact(word, site, 0, 0, 0);
        if (isNew(fact)) {
            log(fact, "lock ", site + " " + word);
        }
    }

    void use(int from, int to, long tag, int probe) {
        Fact fact = new Fact("use", from, to, probe, tag);
        if (isNew(fact)) {
            log(fact, "use ", from + " " + to + " " + unsigned(tag) + " " + probe);
        }
    }

    void blind(int site, String reason) {
        Fact fact = new Fact("blind", site, 0, 0, 0);
        if (isNew(fact)) {
            log(fact, "blind ", site + " " + reason);
        }
    }

    private void pass(String keyword, int probe) {
        long[] bits = passed;
        int word = probe >>> 6;
        if (word >= bits.length) {
            passed = bits = Arrays.copyOf(bits, word + word / 4 + 16);
        }
        if ((bits[word] & 1L << probe) == 0) {
            LogFile.INSTANCE.write(keyword + number + " " + probe);
            bits[word] |= 1L << probe;
        }
    }

    private boolean isNew(Fact fact) {
        return !facts.containsKey(fact);
    }

    private void log(Fact fact, String keyword, String rest) {
        LogFile.INSTANCE.write(keyword + number + " " + rest);
        facts.put(fact, fact);
        if (Steering.IS_ON) {
            Line.tell("log " + keyword + number + " " + rest);
        }
    }

    private static String unsigned(long tag) {
        return Long.toUnsignedString(tag);
    }
}
