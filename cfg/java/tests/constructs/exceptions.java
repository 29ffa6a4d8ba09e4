class Exceptions {
    void caught() {
        try {
            risky();
        } catch (IOException | TimeoutException e) {
            log(e);
        } catch (RuntimeException e) {
            throw e;
        }
    }
    void everything() {
        try { risky(); } catch (Throwable t) { }
    }
    int eachWayOut(Lock lock) {
        while (true) {
            try {
                if (again()) continue;
                if (stop()) break;
                if (done()) return 1;
            } finally {
                lock.unlock();
            }
        }
        return 0;
    }
    void lambdaInFinally() {
        try {
            risky();
        } finally {
            Job job = next();
            pool.execute(() -> job.run());
            pool.execute(next()::run);
        }
    }
}
