final Queue queue = new Queue();

void main() {
    new Reader().run();
}

class Reader {
    void run() { queue.take(); }
}
