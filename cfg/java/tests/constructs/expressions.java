class Expressions {
    void order(int i, int[] a) {
        use(i, i++, i);
        a[i] = i = 2;
        i += (i = 3);
    }
    void updates() {
        count++;
        this.stats.total -= --count;
    }
    void arrays(Job job, int n) {
        int[][] table = {{1, 2}, {3, 4}};
        Job[] jobs = new Job[] {job, null};
        Object grid = new Lock[n][2][];
    }
    void literals(int a, int b) {
        use("a // \"b\"", '"', 1_000L, 1.5, "x" + 1, (a) - b, """
            block "quoted" /* kept */""");
    }
}
