// Threads.java KIND: threads of that kind call work() 20,000,000 times between them.
import java.util.ArrayList;
import java.util.List;

public class Threads {
    static int work(int n) { return n + 1; }

    static Runnable calls(int count) {
        return () -> {
            for (int i = 0; i < count; i++) {
                work(i);
                if (i % 250 == 249 && count <= 1000)
                    Thread.yield();
            }
        };
    }

    static Thread make(String kind, Runnable job) throws Exception {
        if (kind.equals("virtual"))
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, job);
        // Ids that are 1,024 apart share a place in the agent's table.
        for (int i = 1; kind.equals("colliding") && i < 1024; i++)
            new Thread();
        // Those up to 127 count in another way.
        while (kind.equals("straddling") && new Thread().getId() < 122);
        Thread thread = new Thread(job) {
            @Override public long getId() { return 1; }
        };
        thread.start();
        return thread;
    }

    public static void main(String[] arguments) throws Exception {
        String kind = arguments[0];
        int count = kind.equals("virtual") ? 20_000 : kind.equals("churn") ? 4000 : 8;
        List<Thread> running = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            running.add(make(kind, calls(20_000_000 / count)));
            if (kind.equals("churn") && running.size() > 4)
                running.remove(0).join();
        }
        for (Thread thread : running)
            thread.join();
    }
}
