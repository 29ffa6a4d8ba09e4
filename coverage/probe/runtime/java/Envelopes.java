package threadchart.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.*;
import java.util.function.Predicate;

/** What the enveloping subclass of each channel does, at one site; site 0 is unseen code. */
final class Envelopes {
    private final int made;
    private final int site;
    /** The objects that stand for the channel at its other sites. */
    private volatile View[] views = new View[0];

    private static final class View {
        final int site;
        final Object channel;

        View(int site, Object channel) {
            this.site = site;
            this.channel = channel;
        }
    }

    private Envelopes(int made, int site) {
        this.made = made;
        this.site = site;
    }

    /** Gives an enveloping channel for one that the JDK's own constructor has just made. */
    @SuppressWarnings({"rawtypes", "unchecked"})
    static Object replace(int site, Object fresh) {
        Class<?> type = fresh.getClass();
        Envelopes mail = new Envelopes(site, 0);
        if (type == Exchanger.class) {
            return new EnvelopingExchanger((Exchanger) fresh, mail);
        }
        if (!(fresh instanceof Queue) || !Hub.isOfJdk(fresh)) {
            return fresh;
        }
        Queue<Object> queue = (Queue) fresh;
        Object[] messages = queue.toArray();
        Queue<Object> enveloping = enveloping(type, queue, mail);
        if (enveloping != queue && messages.length > 0) {
            queue.clear();
            enveloping.addAll(Arrays.asList(messages));
        }
        return enveloping;
    }

    @SuppressWarnings({"rawtypes", "unchecked"})
    private static Queue<Object> enveloping(Class<?> type, Queue queue, Envelopes mail) {
        switch (type.getSimpleName()) {
            case "ArrayBlockingQueue": return new EnvelopingArrayBlockingQueue(queue, mail);
            case "ConcurrentLinkedDeque": return new EnvelopingConcurrentLinkedDeque(queue, mail);
            case "ConcurrentLinkedQueue": return new EnvelopingConcurrentLinkedQueue(queue, mail);
            case "DelayQueue": return (Queue) new EnvelopingDelayQueue(queue, mail);
            case "LinkedBlockingDeque": return new EnvelopingLinkedBlockingDeque(queue, mail);
            case "LinkedBlockingQueue": return new EnvelopingLinkedBlockingQueue(queue, mail);
            case "LinkedTransferQueue": return new EnvelopingLinkedTransferQueue(queue, mail);
            case "SynchronousQueue": return new EnvelopingSynchronousQueue(queue, mail);
            case "PriorityBlockingQueue":
                Order order = new Order(((PriorityBlockingQueue) queue).comparator());
                return new EnvelopingPriorityBlockingQueue(new PriorityBlockingQueue(11, order), mail);
            default: return queue;
        }
    }

    static Object at(Carrier carrier, int site, Object channel) {
        if (channel instanceof Enveloping) {
            return ((Enveloping) channel).at(site);
        }
        if (channel instanceof BlockingQueue || channel instanceof ConcurrentLinkedQueue
                || channel instanceof ConcurrentLinkedDeque || channel instanceof Exchanger) {
            carrier.blind(site, "unseen code made its queue, or the queue is of a subclass");
        }
        return channel;
    }

    Envelopes at(int other) {
        return new Envelopes(made, other);
    }

    Object viewAt(int other) {
        for (View view : views) {
            if (view.site == other) {
                return view.channel;
            }
        }
        return null;
    }

    /** A race can lose a view, which is then made again. */
    Object keepView(int other, Object channel) {
        View[] known = views;
        View[] more = Arrays.copyOf(known, known.length + 1);
        more[known.length] = new View(other, channel);
        views = more;
        return channel;
    }

    /** A null stays one, for the queue to refuse. */
    Envelope seal(Object message) {
        return message == null ? null : sealAny(message);
    }

    Envelope sealAny(Object message) {
        if (site == 0) {
            return new Envelope(message, null, 0);
        }
        Carrier carrier = Carrier.current();
        return new Envelope(message, carrier.reach(site), carrier.claim(0));
    }

    List<Object> sealAll(Collection<?> messages) {
        Envelope model = sealAny(null);
        List<Object> sealed = new ArrayList<>();
        for (Object message : messages) {
            sealed.add(message == null ? null : new Envelope(message, model.sender, model.tag));
        }
        return sealed;
    }

    /** Notes that a receive begins. */
    Envelopes receiving() {
        if (site != 0) {
            Carrier carrier = Carrier.current();
            carrier.test().reach(site);
            carrier.delivery = 0;
        }
        return this;
    }

    Object open(Object envelope) {
        if (envelope != null && site != 0) {
            Delivery.note(Carrier.current(), (Envelope) envelope, site, made);
        }
        return Envelope.messageOf(envelope);
    }

    /** What a queue is drained into. */
    Collection<Object> opening(final Collection<Object> target) {
        return new ArrayList<Object>(0) {
            @Override
            public boolean add(Object envelope) {
                return target.add(open(envelope));
            }
        };
    }

    /** Equal to each envelope whose message the given one is equal to. */
    static Object lookalike(final Object wanted) {
        return wanted == null ? null : new Object() {
            @Override
            public boolean equals(Object envelope) {
                Object message = Envelope.messageOf(envelope);
                return wanted.equals(message) || message instanceof Task && ((Task) message).body == wanted;
            }

            @Override
            public int hashCode() {
                return wanted.hashCode();
            }
        };
    }

    static Object[] messages(Object[] envelopes) {
        Object[] messages = new Object[envelopes.length];
        for (int i = 0; i < messages.length; i++) {
            messages[i] = Envelope.messageOf(envelopes[i]);
        }
        return messages;
    }

    static Iterator<Object> messages(final Iterator<?> envelopes) {
        return new Iterator<Object>() {
            @Override
            public boolean hasNext() {
                return envelopes.hasNext();
            }

            @Override
            public Object next() {
                return Envelope.messageOf(envelopes.next());
            }

            @Override
            public void remove() {
                envelopes.remove();
            }
        };
    }

    static Predicate<Object> onMessages(final Predicate<Object> test) {
        return test == null ? null : new Predicate<Object>() {
            @Override
            public boolean test(Object envelope) {
                return test.test(Envelope.messageOf(envelope));
            }
        };
    }

    /** Equal to the envelopes of the given messages, as far as {@code contains} tells. */
    static Collection<Object> lookalikes(final Collection<?> messages) {
        return messages == null ? null : new ArrayList<Object>(messages) {
            @Override
            public boolean contains(Object envelope) {
                return messages.contains(Envelope.messageOf(envelope));
            }
        };
    }

    /** The program's order of messages, for their envelopes. */
    static final class Order implements Comparator<Object> {
        /** Null for the natural order. */
        final Comparator<Object> ofMessages;

        Order(Comparator<Object> ofMessages) {
            this.ofMessages = ofMessages;
        }

        @Override
        public int compare(Object first, Object second) {
            return ofMessages == null
                    ? ((Envelope) first).compareTo((Envelope) second)
                    : ofMessages.compare(Envelope.messageOf(first), Envelope.messageOf(second));
        }
    }
}
