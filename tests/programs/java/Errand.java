/** Allocates, also on a thread that it names after a property. */
public class Errand {
    static volatile Object kept;

    static void work() {
        for (int i = 0; i < 200; i++)
            kept = new byte[100000];
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread thread = new Thread(Errand::work, "for " + System.getProperty("db.password"));
        thread.start();
        thread.join();
        work();
    }
}
