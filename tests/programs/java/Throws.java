// Throws ROUNDS: throws in each way that Java has, that many times. It prints what it caught.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Map;
import java.util.TreeMap;

public class Throws {
    static class Planted extends RuntimeException { public Planted() {} }
    static class Quiet extends RuntimeException { Quiet() { super(null, null, false, false); } }
    static class Clumsy extends RuntimeException { Clumsy() { sink = nothing.hashCode(); } }

    static final Quiet READY = new Quiet();
    static final int[] numbers = new int[1];
    static final Object[] texts = new String[1];
    static MethodHandle maker;
    static Throws nothing;
    static Object sink, number = 1;
    static int zero;

    private void secret() {}

    static void plain() { throw new Planted(); }
    static void readyMade() { throw READY; }
    static void byHand() { throw new NullPointerException(); }
    static void rethrows() { try { plain(); } catch (Planted e) { throw e; } }
    static void throughFinally() { try { synchronized (numbers) { plain(); } } finally { zero = 0; } }
    static void nullReceiver() { nothing.hashCode(); }
    static void nullPrivate() { nothing.secret(); }
    static void throwsNull() { throw null; }
    static void outOfBounds() { numbers[1 + zero] = 0; }
    static void divides() { numbers[0] = 1 / zero; }
    static void casts() { sink = (String) number; }
    static void stores() { texts[0] = number; }
    static void inConstructor() { sink = new Clumsy(); }
    static void inNative() throws Exception { numbers.wait(); }
    static void inJdk() { new ArrayList<Object>(-1); }

    static void onlyMakes() throws Throwable {
        sink = new Planted();
        sink = Planted.class.getConstructor().newInstance();
        // Up to Java 17, reflection soon does this in a class that it generates.
        sink = NullPointerException.class.getConstructor().newInstance();
        sink = (Planted) maker.invokeExact();
    }

    static void one(int way) throws Throwable {
        switch (way) {
        case 0: plain(); break;
        case 1: readyMade(); break;
        case 2: byHand(); break;
        case 3: rethrows(); break;
        case 4: throughFinally(); break;
        case 5: nullReceiver(); break;
        case 6: nullPrivate(); break;
        case 7: throwsNull(); break;
        case 8: outOfBounds(); break;
        case 9: divides(); break;
        case 10: casts(); break;
        case 11: stores(); break;
        case 12: inConstructor(); break;
        case 13: inNative(); break;
        case 14: inJdk(); break;
        default: onlyMakes();
        }
    }

    static void descend() { descend(); }
    static void overflows() { try { descend(); } catch (StackOverflowError e) { zero = 0; } }
    static void exhausts() { try { sink = new long[1 << 30]; } catch (OutOfMemoryError e) { zero = 0; } }
    static void pretends() { try { throw new OutOfMemoryError(); } catch (Error e) { zero = 0; } }

    static void failsInside() { try { throw new InternalError(); } catch (InternalError e) { zero = 0; } }
    static void cleansUp() { try { throw new UnknownError(); } finally { try { throw READY; } catch (Quiet e) {} } }

    static Map<String, Integer> rounds(int count) throws Exception {
        Map<String, Integer> caught = new TreeMap<>();
        for (int round = 0; round < count; round++) {
            for (int way = 0; way < 16; way++) {
                try { one(way); } catch (Throwable e) { caught.merge(e.getClass().getName(), 1, Integer::sum); }
            }
        }
        try { cleansUp(); } catch (Error e) { zero = 0; }
        failsInside();
        overflows();
        exhausts();
        pretends();
        Thread doomed = new Thread(Throws::descend);
        doomed.setUncaughtExceptionHandler((thread, e) -> {});
        doomed.start();
        doomed.join();
        return caught;
    }

    // With no argument it reads "rounds N" from its input, and answers each, as Server does.
    public static void main(String[] arguments) throws Exception {
        maker = MethodHandles.lookup().findConstructor(Planted.class, MethodType.methodType(void.class));
        if (arguments.length > 0) {
            System.out.println(rounds(Integer.parseInt(arguments[0])));
            return;
        }
        java.util.Scanner input = new java.util.Scanner(System.in);
        for (System.out.println("ready"); input.hasNext(); System.out.println("done")) {
            input.next();
            rounds(input.nextInt());
        }
    }
}
