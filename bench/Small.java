import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Something small for javac to compile, so that its run is mostly start-up. */
public class Small {
    record Order(String customer, int cents) {}

    static Map<String, Integer> totals(List<Order> orders) {
        return orders.stream().collect(Collectors.toMap(Order::customer, Order::cents, Integer::sum));
    }

    public static void main(String[] arguments) {
        var orders = List.of(new Order("Ada", 250), new Order("Bo", 100), new Order("Ada", 75));
        totals(orders).forEach((customer, cents) -> System.out.println(customer + ": " + cents));
    }
}
