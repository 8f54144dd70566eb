import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Flight MILLISECONDS [wait]: does some of everything that a flight recording holds. */
public class Flight {
    static volatile Object kept;
    static volatile long sum;

    static class Refusal extends Exception {
        Refusal(String message) {
            super(message);
        }
    }

    static class Breakdown extends Error {}

    static class Parcel implements Comparable<Parcel> {
        final long[] content = new long[30];

        /** Its bridge and this one are both in the stack. */
        public int compareTo(Parcel other) {
            return (int) größe𝒳(other.content.length);
        }
    }

    static long step(long value) {
        return value * 6364136223846793005L + (value >>> 29) % 1021;
    }

    static long größe𝒳(long value) {
        for (int i = 0; i < 100000; i++)
            value = step(value);
        return value;
    }

    static long descend(int depth) {
        return depth == 0 ? größe𝒳(sum) : descend(depth - 1) + 1;
    }

    static void allocate() {
        for (int i = 0; i < 2000; i++)
            kept = new Parcel();
    }

    static void refuse(int number) throws Refusal {
        throw new Refusal("no. " + number);
    }

    static void breakDown() {
        throw new Breakdown();
    }

    static void throwSome() {
        for (int i = 0; i < 100; i++) {
            try {
                if (i < 70)
                    refuse(i);
                breakDown();
            } catch (Refusal | Breakdown expected) {
                kept = expected;
            }
        }
    }

    static void contend() throws InterruptedException {
        Object lock = new Object();
        Thread other = new Thread(() -> {
            synchronized (lock) {
                sum++;
            }
        }, "contender");
        synchronized (lock) {
            other.start();
            while (other.getState() != Thread.State.BLOCKED)
                Thread.yield();
            Thread.sleep(40);
        }
        other.join();
    }

    /** To the JVM, a thread that waits in a system call runs native code. */
    static void listen() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            socket.accept();
        } catch (IOException failure) {
            throw new IllegalStateException(failure);
        }
    }

    static void work(long milliseconds) {
        LongUnaryOperator lambda = value -> größe𝒳(value);
        Comparable<Parcel> parcel = new Parcel();
        long end = System.nanoTime() + milliseconds * 1000000;
        for (int round = 0; round < 200 || System.nanoTime() < end; round++) {
            sum += lambda.applyAsLong(sum) + parcel.compareTo(new Parcel()) + descend(100);
            allocate();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread listener = new Thread(Flight::listen, "listener");
        listener.setDaemon(true);
        listener.start();
        Thread worker = new Thread(() -> work(Long.parseLong(arguments[0])), "worker é");
        worker.start();
        throwSome();
        contend();
        worker.join();
        List<byte[]> large = new ArrayList<>();
        for (int i = 0; i < 3; i++)
            large.add(new byte[8 << 20]);
        kept = large;
        System.gc();
        while (arguments.length > 1 && arguments[1].equals("wait")) {
            System.out.println("ready");
            if (System.in.read() < 0)
                break;
            work(0);
        }
    }
}
