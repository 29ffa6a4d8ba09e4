package org.example;

import java.util.*;
import java.util.concurrent.BlockingQueue;
import static java.lang.Thread.sleep;

@ThreadSafe
public abstract class Outer<K extends Comparable<K> & Key> extends Base<K> implements Runnable {
    @GuardedBy("this") protected volatile Map.Entry<K, ? extends List<?>> entries[];
    abstract void log(String format, Object... arguments);
    @org.junit.Test void test() { run(() -> { }); }
    static class Nested { }
    class Inner {
        Inner(Outer<K> other) {
            super.size = Outer.this.size;
            Runnable.super.run();
            other.new Inner(null);
        }
    }
    interface Port {
        int SIZE = 4;
        void send();
        default void flush() { }
        class Default { }
    }
    @interface Marker { int value() default 1; }
}
