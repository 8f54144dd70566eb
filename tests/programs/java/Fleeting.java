// Classes Job00, Job01 and so on each work for a moment, and are unloaded at once. The next one then
// comes to lie at the same address.
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

public class Fleeting {
    public static class JobXX implements Runnable {
        static volatile long sink;

        public void run() {
            long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + 25_000_000;
            while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) {
                for (int i = 0; i < 20_000; i++)
                    sink += i;
            }
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static void runOnce(String model, int number) throws Exception {
        byte[] bytes = model.replace("JobXX", String.format("Job%02d", number)).getBytes(StandardCharsets.ISO_8859_1);
        ((Runnable) new Loader().define(bytes).getConstructor().newInstance()).run();
    }

    public static void main(String[] arguments) throws Exception {
        byte[] model = Files.readAllBytes(Paths.get(System.getProperty("java.class.path"), "Fleeting$JobXX.class"));
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
            runOnce(new String(model, StandardCharsets.ISO_8859_1), i);
            System.gc();
        }
        System.out.println(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    }
}
