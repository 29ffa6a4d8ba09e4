class Lambdas {
    <T extends Job> void start(T job) {
        pool.execute(() -> {
            each(item -> job.run(item, this));
        });
    }
    static Object typed() {
        return (Adder & Serializable) (int a, int b) -> a + b;
    }
}
