package warm;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Prints its library's edition, a property and its arguments; the first picks what follows. */
public class WarmApp {
    public static void main(String[] arguments) throws Exception {
        System.out.println(WarmLibrary.edition());
        System.out.println(System.getProperty("word") + " " + List.of(arguments));
        switch (arguments.length > 0 ? arguments[0] : "") {
            case "fail" -> System.exit(7);
            case "once" -> Files.createFile(Path.of("made"));
            case "picky" -> System.exit(hasOption("-XX:SharedArchiveFile") ? 9 : 0);
            case "tell" -> System.out.println(hasOption("-XX:SharedArchiveFile"));
            case "serve" -> {
                System.out.println("serving");
                Thread.sleep(100_000);
            }
            default -> {}
        }
    }

    public static void premain(String options) {
        System.out.println("agent " + options);
    }

    private static boolean hasOption(String start) {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .anyMatch(option -> option.startsWith(start));
    }
}
