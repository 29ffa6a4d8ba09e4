package threadchart.runtime;

import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;

/** A message with its sender. It sorts and expires as the message does. */
final class Envelope implements Delayed {
    final Object message;
    /** Null if the send was not seen. */
    final Mark sender;
    final long tag;

    Envelope(Object message, Mark sender, long tag) {
        this.message = message;
        this.sender = sender;
        this.tag = tag;
    }

    static Object messageOf(Object envelope) {
        return envelope == null ? null : ((Envelope) envelope).message;
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return ((Delayed) message).getDelay(unit);
    }

    @Override
    @SuppressWarnings("unchecked")
    public int compareTo(Delayed other) {
        return ((Comparable<Object>) message).compareTo(messageOf(other));
    }

    @Override
    public String toString() {
        return String.valueOf(message);
    }
}
