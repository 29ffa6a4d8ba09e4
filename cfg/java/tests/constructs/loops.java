class Loops {
    void whileLoop(int n) {
        while (n > 0) n--;
    }
    void doWhile() {
        do {
            if (skip()) continue;
            work();
        } while (more());
    }
    void counted(int n) {
        for (int i = 0, j = n; i < j; i++, j--) {
            if (skip()) continue;
            work();
        }
    }
    void forEach(List<Job> jobs) {
        for (Job job : jobs) job.run();
    }
    void endless() {
        while (true) {
            for (;;) if (done()) break;
        }
    }
}
