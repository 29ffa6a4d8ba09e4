package threadchart.runtime;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;

/** A value for each object, by identity, for as long as it lives. No value may refer to its key. */
final class WeakTable<V> {
    private final ConcurrentHashMap<Object, V> values = new ConcurrentHashMap<>();
    private final ReferenceQueue<Object> dead = new ReferenceQueue<>();

    V get(Object object) {
        return object == null ? null : values.get(new Lookup(object));
    }

    void put(Object object, V value) {
        values.put(key(object), value);
    }

    /** Gives the value that the object has afterwards. */
    V keepFirst(Object object, V value) {
        V earlier = values.putIfAbsent(key(object), value);
        return earlier == null ? value : earlier;
    }

    private Key key(Object object) {
        for (Reference<?> key = dead.poll(); key != null; key = dead.poll()) {
            values.remove(key);
        }
        return new Key(object, dead);
    }

    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object object, ReferenceQueue<Object> dead) {
            super(object, dead);
            hash = System.identityHashCode(object);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            Object object = get();
            return this == other || object != null && object == ((Key) other).get();
        }
    }

    /** Cheaper to make than a weak reference. */
    private static final class Lookup {
        private final Object object;

        Lookup(Object object) {
            this.object = object;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(object);
        }

        @Override
        public boolean equals(Object key) {
            return object == ((Key) key).get();
        }
    }
}
