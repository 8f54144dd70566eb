// Eight threads queue for one monitor. It prints the milliseconds that they spent in locked().
import java.util.concurrent.atomic.AtomicLong;

public class Contended {
    static final Object lock = new Object();
    static final AtomicLong inside = new AtomicLong();
    static volatile long sink;

    static void spin() {
        long hash = sink;
        for (int i = 0; i < 100_000; i++)
            hash = hash * 31 + (hash >>> 7) + i;
        sink = hash;
    }

    static void locked() {
        synchronized (lock) {
            spin();
        }
    }

    static void queueUntil(long end) {
        for (long start; (start = System.nanoTime()) < end;) {
            locked();
            inside.addAndGet(System.nanoTime() - start);
        }
    }

    public static void main(String[] arguments) throws Exception {
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000;
        Thread[] threads = new Thread[8];
        for (int i = 0; i < threads.length; i++)
            (threads[i] = new Thread(() -> queueUntil(end))).start();
        for (Thread thread : threads)
            thread.join();
        System.out.println(inside.get() / 1_000_000);
    }
}
