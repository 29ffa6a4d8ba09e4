class Jumps {
    void search(int[][] rows) {
        outer:
        for (int[] row : rows) {
            for (var cell : row) {
                if (cell < 0) continue outer;
                if (cell == 0) break outer;
            }
            rowDone();
        }
        block: {
            if (early()) break block;
            late();
        }
    }
}
