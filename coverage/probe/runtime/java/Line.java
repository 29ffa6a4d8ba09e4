package threadchart.runtime;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A named pipe on which threadchart answers one question at a time. A thread that reads a pipe keeps
 * its interrupt and its park permit, looks runnable to the program, and goes on if threadchart dies.
 */
@SuppressWarnings("try")
final class Line {
    private static final String FOLDER_VARIABLE = "THREADCHART_STEERING";
    private static final Queue<Line> IDLE = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger FIRST_UNTRIED = new AtomicInteger();

    private static File folder;
    private static FileOutputStream messages;
    private static String process;

    final int number;
    private final FileInputStream answers;

    private Line(int number, File pipe) throws IOException {
        this.number = number;
        // With both ends open here, opening one of them cannot block.
        try (RandomAccessFile both = new RandomAccessFile(pipe, "rw")) {
            answers = new FileInputStream(pipe);
        }
    }

    /** Gives the first line of the process, or null if the run is not steered. */
    static Line connect() {
        try {
            String path = System.getenv(FOLDER_VARIABLE);
            if (path == null || !new File(path, "messages").exists()) {
                return null;
            }
            folder = new File(path);
            try (RandomAccessFile both = new RandomAccessFile(new File(path, "messages"), "rw")) {
                messages = new FileOutputStream(new File(path, "messages"), true);
            }
            Line first = take();
            // No process id is that high.
            process = first == null ? null : ((1L << 32) + first.number) + " ";
            return first;
        } catch (IOException | SecurityException forbidden) {
            return null;
        }
    }

    /** Null if there is none to spare. */
    static Line take() {
        Line idle = IDLE.poll();
        try {
            for (int number = FIRST_UNTRIED.get(); idle == null; number++) {
                File pipe = new File(folder, Integer.toString(number));
                if (!pipe.exists()) {
                    return null;
                }
                FIRST_UNTRIED.set(number + 1);
                if (new File(folder, number + ".taken").createNewFile()) {
                    return new Line(number, pipe);
                }
            }
        } catch (IOException | SecurityException forbidden) {
            return null;
        }
        return idle;
    }

    void giveBack() {
        IDLE.add(this);
    }

    /** In one write, which a pipe keeps whole. */
    static boolean tell(String message) {
        try {
            messages.write((process + message + "\n").getBytes(StandardCharsets.UTF_8));
            return true;
        } catch (IOException threadchartIsGone) {
            return false;
        }
    }

    /** Negative if none will come. */
    int answer() {
        byte[] bytes = new byte[4];
        try {
            return answers.read(bytes) == bytes.length ? ByteBuffer.wrap(bytes).getInt() : -1;
        } catch (IOException threadchartIsGone) {
            return -1;
        }
    }
}
