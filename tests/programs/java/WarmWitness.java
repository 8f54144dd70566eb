package warm;

import java.io.FileWriter;
import java.io.IOException;

/** Notes in the file `log` each time any of its code runs: as a main class, agent or loader. */
public class WarmWitness extends ClassLoader {
    static {
        note("initialized");
    }

    public WarmWitness(ClassLoader parent) {
        super(parent);
    }

    public static void main(String[] arguments) {
        note("main");
    }

    public static void premain(String options) {
        note("agent");
    }

    private static void note(String word) {
        try (FileWriter log = new FileWriter("log", true)) {
            log.write(word + "\n");
        } catch (IOException error) {
            throw new IllegalStateException(error);
        }
    }
}
