class Locals {
    void local(Queue queue, int size) {
        class Worker {
            int size;
            void run() { queue.put(size); }
        }
        new Worker().run();
    }
    static void anonymous(Queue queue) {
        new Thread("reader") {
            Object first = queue.peek();
            public void run() { later(() -> queue.take()); }
        }.start();
    }
}
