// Turmoil SECONDS CLASS METHOD ARGUMENT...: runs a program over and over, each time from a new class
// loader. So its classes are unloaded, and the JDK's code that was compiled for them is deoptimised.
// The program's class path is the property `program`.
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;

public class Turmoil {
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
        System.out.println("ready");
        for (long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000; System.nanoTime() < end;) {
            runOnce(path, Arrays.copyOfRange(arguments, 1, arguments.length));
            System.gc();
        }
        System.out.println(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() + " classes unloaded");
    }
}
