package org.example.obc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * Flies the ground pass on each line of the input, and prints its answers. The argument gives each pass its seconds.
 * See criteria.py.
 */
public final class Main {
    public static void main(String[] arguments) throws InterruptedException {
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
            String[] words = input.nextLine().split(" ");
            FutureTask<List<Telemetry>> pass = new FutureTask<>(() -> answers(words));
            new Thread(pass).start();
            try {
                System.out.println(pass.get(Long.parseLong(arguments[0]), TimeUnit.SECONDS));
            } catch (ExecutionException | TimeoutException failure) {
                System.out.println("failed");
            }
        }
        System.exit(0);
    }

    private static List<Telemetry> answers(String[] words) throws InterruptedException {
        List<Telemetry> sent = Collections.synchronizedList(new ArrayList<>());
        OnBoardComputer computer = new OnBoardComputer((counter, packet) -> {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(Long.parseLong(words[0])));
            sent.add(packet);
        });
        computer.start();
        for (int at = 1; at < words.length; at++) {
            String[] numbers = words[at].split(",");
            byte[] frame = new byte[numbers.length];
            for (int index = 0; index < frame.length; index++) {
                frame[index] = (byte) Integer.parseInt(numbers[index]);
            }
            if (frame.length == 1) {
                Thread.sleep(frame[0]);
            } else {
                computer.receive(encodedAgain(frame));
            }
        }
        computer.shutDown();
        computer.droppedReports();
        List<Telemetry> packets = new ArrayList<>(sent);
        packets.removeIf(it -> it.kind() == Telemetry.Kind.HOUSEKEEPING);
        // A rejection may overtake the answers to earlier frames.
        packets.sort(Comparator.comparing(it -> it.kind() == Telemetry.Kind.REJECTED));
        return packets;
    }

    private static byte[] encodedAgain(byte[] frame) {
        try {
            return Telecommand.decode(frame).encode();
        } catch (BadFrameException bad) {
            return frame;
        }
    }
}
