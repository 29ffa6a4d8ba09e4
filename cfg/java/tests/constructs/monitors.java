class Monitors {
    static synchronized void onClass() { work(); }
    synchronized int onThis() { return count; }
    void block(Object lock) {
        synchronized (lock) {
            if (idle) return;
            lock = null;
        }
        synchronized (Monitors.class) { work(); }
    }
}
