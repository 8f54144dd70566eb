// Threads that rename themselves. One of them is still running at the end.
import java.util.concurrent.Semaphore;

public class Renamed {
    static final Semaphore done = new Semaphore(0);

    static void workAs(String name) {
        Thread.currentThread().setName(name);
        Server.spin(100);
        done.release();
    }

    public static void main(String[] arguments) throws Exception {
        Thread ends = new Thread(() -> workAs("a worker that ends"));
        Thread stays = new Thread(() -> {
            workAs("a worker that stays");
            new Semaphore(0).acquireUninterruptibly();
        });
        stays.setDaemon(true);
        ends.start();
        stays.start();
        workAs("the first thread");
        done.acquire(3);
    }
}
