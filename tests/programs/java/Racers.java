import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;

/** Fixed work on several threads: Racers fixed|stealing SIZE RARE, as in Racers.cs. */
public class Racers {
    static int common(int x) {
        return x * 3;
    }

    static int rare(int x) {
        return x + 1;
    }

    static int work(int size) {
        int sum = 0;
        for (int i = 0; i < size; i++) sum += common(i);
        return sum;
    }

    public static void main(String[] args) {
        int size = Integer.parseInt(args[1]);
        ExecutorService pool =
                args[0].equals("fixed") ? Executors.newFixedThreadPool(4) : new ForkJoinPool(4);
        List<CompletableFuture<Integer>> results = new ArrayList<>();
        for (int i = 0; i < 200; i++)
            results.add(CompletableFuture.supplyAsync(() -> work(size), pool));
        results.forEach(CompletableFuture::join);
        pool.shutdown();
        for (int i = Integer.parseInt(args[2]); i > 0; i--) rare(i);
    }
}
