class References {
    static void all(Worker worker) {
        use(worker::run, System.out::println, List<String>::size, Worker::new, int[]::new);
    }
    void own() {
        use(this::step, super::step);
    }
}
