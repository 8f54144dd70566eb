// Calls each method a known number of times. The shapes are those that a rewriter can get wrong.
package shop;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

public class Counts {
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Checked { String[] value() default {}; }

    static class Box implements Supplier<String> {
        final int size;
        Box(int size) { this.size = size; }
        public String get() { return "box"; }
    }

    static final int SEED = seed();

    static int seed() { return 7; }
    static void empty() {}
    static int add(int a, String[] b) { return a + b.length; }
    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    static int größe𝒳() { return 1; }
    static native void neverBound();

    static int loopsToItsStart(int n) {
        do { n--; } while (n > 0);
        return n;
    }

    static int switches(int n) {
        switch (n & 3) { case 0: n += 1; break; case 1: n += 5; break; case 2: n += 9; }
        switch (n) { case 1: return 3; case 1000: return 4; default: return n; }
    }

    static Box branchesInsideNew(int n) { return new Box(n > 5 ? 1 : 2); }

    static int catches(Object text) {
        try {
            @Checked({"a", "b"}) String cast = (@Checked String) text;
            return cast.length();
        } catch (@Checked NullPointerException e) {
            return e.getStackTrace()[0].getLineNumber() + String.valueOf(e.getMessage()).hashCode();
        }
    }

    public static void main(String[] arguments) {
        long sum = SEED + fibonacci(20) + größe𝒳() + catches(null) + catches("text");
        IntUnaryOperator twice = n -> 2 * n;
        for (int i = 0; i < 3_000_000; i++) {
            empty();
            sum += add(i, arguments) + switches(i) + twice.applyAsInt(i) + Integer.bitCount(i);
        }
        for (int i = 0; i < 1000; i++) {
            Supplier<?> box = branchesInsideNew(i);
            sum += loopsToItsStart(50) + box.get().hashCode();
        }
        System.out.println(sum + " " + Thread.activeCount());
        if (arguments.length > 0)
            System.exit(Integer.parseInt(arguments[0]));
    }
}
