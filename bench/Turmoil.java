// Turmoil SECONDS CLASS METHOD ARGUMENT...: runs a program over and over, from the class path in the
// property `program`. Meanwhile another thread loads classes, makes them hot and drops them, so that
// they are unloaded, and the JDK's code that was compiled for them is deoptimised.
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

public class Turmoil {
    public static class Passing {
        public static void main(String[] arguments) {
            Map<Integer, Integer> counts = new HashMap<>();
            for (int i = 0; i < 200_000; i++)
                counts.merge(i * 31 % 1000, 1, (a, b) -> a + b);
        }
    }

    static void churn() {
        URL[] path = {Turmoil.class.getProtectionDomain().getCodeSource().getLocation()};
        try {
            for (int round = 1;; round++) {
                runOnce(path, new String[] {"Turmoil$Passing", "main"});
                if (round % 20 == 0)
                    System.gc();
            }
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    static void runOnce(URL[] path, String[] command) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getSystemClassLoader().getParent())) {
            Thread.currentThread().setContextClassLoader(loader);
            Object arguments = Arrays.copyOfRange(command, 2, command.length);
            Object status = loader.loadClass(command[0]).getMethod(command[1], String[].class).invoke(null, arguments);
            if (status != null && !status.equals(0))
                throw new IllegalStateException("the program gave " + status);
        }
    }

    public static void main(String[] arguments) throws Exception {
        String[] files = System.getProperty("program").split(":");
        URL[] path = new URL[files.length];
        for (int i = 0; i < files.length; i++)
            path[i] = new File(files[i]).toURI().toURL();
        Thread churning = new Thread(Turmoil::churn);
        churning.setDaemon(true);
        churning.start();
        System.out.println("ready");
        for (long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000; System.nanoTime() < end;) {
            runOnce(path, Arrays.copyOfRange(arguments, 1, arguments.length));
            System.gc();
        }
        System.out.println(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() + " classes unloaded");
    }
}
