// Virtual threads, for Java 21 and later. They are made by reflection so that this compiles on 17.
//   yield N: N times over, deep threads yield and then work, while the collector moves their frames
//   park N:  N threads sleep; it prints the milliseconds that they slept in all
//   wait N:  N threads wait for a line of input
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

public class Virtual {
    interface Task { void run() throws Exception; }

    static final List<Thread> threads = new ArrayList<>();
    static final AtomicLong slept = new AtomicLong();
    static final CountDownLatch released = new CountDownLatch(1);
    static volatile long sink;
    static volatile Object garbage;

    static void burn() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++)
            sum += i ^ (sum >> 3);
        sink = sum;
    }

    static void step() {
        Thread.yield();
        garbage = new byte[100_000];
        burn();
    }

    // Each yield on the way down can leave a chunk of its own.
    static void descend(int depth) {
        if (depth % 16 == 0)
            Thread.yield();
        if (depth > 1)
            descend(depth - 1);
        else
            for (int i = 0; i < 4; i++)
                step();
        sink++;
    }

    static void request(int times) {
        for (int i = 0; i < times; i++)
            descend(60);
    }

    static void query() throws InterruptedException {
        long start = System.nanoTime();
        Thread.sleep(200);
        slept.addAndGet(System.nanoTime() - start);
    }

    static void await() throws InterruptedException { released.await(); }

    static void start(int count, Task task) throws Exception {
        Runnable body = () -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
        for (int i = 0; i < count; i++)
            threads.add((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body));
    }

    public static void main(String[] arguments) throws Exception {
        int number = Integer.parseInt(arguments[1]);
        if (arguments[0].equals("yield")) {
            start(4, () -> request(number));
        } else if (arguments[0].equals("park")) {
            start(number, () -> { for (int i = 0; i < 5; i++) query(); });
        } else {
            start(number, Virtual::await);
            for (Thread thread : threads) {
                while (thread.getState() != Thread.State.WAITING)
                    Thread.yield();
            }
            System.out.println("ready");
            System.in.read();
            released.countDown();
        }
        for (Thread thread : threads)
            thread.join();
        System.out.println(slept.get() / 1_000_000);
    }
}
