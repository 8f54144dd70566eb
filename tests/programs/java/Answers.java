// Does what each argument, and then each line of its input, says, and answers each with a line.
// Answers.cs does the same, so one set of tests serves every runtime, and the names are C#'s.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

class Parcel { long weight, width; }
class Kept { long value; }
class Planned extends RuntimeException {}

public class Answers {
    static final List<Kept> hoard = new ArrayList<>();
    static volatile Object sink;
    static long state = 1;

    static void Leaf() {}

    static void Branch() {
        for (int i = 0; i < 10; i++)
            Leaf();
    }

    static void Call() {
        for (int i = 0; i < 1000; i++)
            Branch();
    }

    static void Nap() throws InterruptedException { Thread.sleep(50); }

    static long Mix(long value, int rounds) {
        for (int i = 0; i < rounds; i++)
            value = value * 6364136223846793005L + (value >> 7);
        return value;
    }

    static long Most(long value) { return Mix(value, 3_000_000) + 1; }
    static long Rest(long value) { return Mix(value, 1_000_000) + 1; }

    static void Pack() {
        for (int i = 0; i < 1_000_000; i++)
            sink = new Parcel();
    }

    static void Fail() { throw new Planned(); }

    static void Do(String what) throws InterruptedException {
        switch (what) {
        case "call":
            Thread other = new Thread(Answers::Call, "other");
            other.start();
            Call();
            other.join();
            break;
        case "nap": Nap(); break;
        case "spin": state = Rest(Most(state)); break;
        case "pack": Pack(); break;
        case "collect": System.gc(); break;
        case "fail": try { Fail(); } catch (Planned expected) {} break;
        case "hoard": hoard.add(new Kept()); break;
        default: throw new IllegalArgumentException(what);
        }
    }

    static void Obey(String order) throws InterruptedException {
        String[] words = order.split("=");
        for (int left = Integer.parseInt(words[1]); left > 0; left--)
            Do(words[0]);
        System.out.println("done");
    }

    public static void main(String[] orders) throws Exception {
        for (String order : orders)
            Obey(order);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String order; (order = input.readLine()) != null;)
            Obey(order);
    }
}
