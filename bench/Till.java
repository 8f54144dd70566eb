import java.util.HashMap;
import java.util.Map;

/** The same work and arguments as Till.cs. */
public class Till {
    static volatile long sink;

    static int price() {
        int a = 1;
        for (int i = 0; i < 2000000; i++) a = a * 31 + (a >> 3) + i;
        return a;
    }

    static int tax() {
        int a = 1;
        for (int i = 0; i < 2000000; i++) a = a * 33 + (a >> 3) + i;
        return a;
    }

    static int audit() {
        int a = 1;
        for (int i = 0; i < 2000000; i++) a = a * 35 + (a >> 3) + i;
        return a;
    }

    static long names() {
        Map<String, Integer> names = new HashMap<>();
        for (int i = 0; i < 10000; i++) names.put("k" + i, i);
        return names.values().stream().filter(number -> number % 2 == 0).count();
    }

    public static void main(String[] arguments) {
        int rounds = Integer.parseInt(arguments[1]);
        int tax = Integer.parseInt(arguments[2]), audit = Integer.parseInt(arguments[3]);
        int stride = arguments[0].equals("mixed") ? 1 : rounds, taxed = 0, audited = 0;
        for (int round = 1; round <= rounds; round++) {
            sink += price() + names();
            if (round % stride != 0) continue;
            for (; taxed < round * tax / 100; taxed++) sink += tax();
            for (; audited < round * audit / 100; audited++) sink += audit();
        }
    }
}
