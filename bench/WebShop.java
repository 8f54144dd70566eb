// Tomcat with an H2 database, under load from its own threads on loopback, for so many seconds.
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.Collections;
import java.util.logging.LogManager;
import org.apache.catalina.startup.Tomcat;
import org.h2.jdbcx.JdbcConnectionPool;

public class WebShop extends HttpServlet {
    static final int CLIENTS = 4;
    static final JdbcConnectionPool database = JdbcConnectionPool.create("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1", "", "");

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
        int shelf = Integer.parseInt(request.getParameter("shelf"));
        try (Connection connection = database.getConnection();
             PreparedStatement sale = connection.prepareStatement("update item set sold = sold + 1 where id = ?");
             PreparedStatement list = connection.prepareStatement(
                 "select name, sum(price * sold) from item where shelf = ? group by name order by 2 desc limit 20")) {
            sale.setInt(1, shelf);
            sale.executeUpdate();
            list.setInt(1, shelf);
            for (ResultSet row = list.executeQuery(); row.next();)
                response.getWriter().printf("<li>%s: %d</li>%n", row.getString(1), row.getLong(2));
        } catch (SQLException e) {
            throw new ServletException(e);
        }
    }

    static int browse(int port, long end) throws IOException {
        int pages = 0;
        for (; System.nanoTime() < end; pages++) {
            try (InputStream page = URI.create("http://127.0.0.1:" + port + "/?shelf=" + pages % 50).toURL().openStream()) {
                if (page.readAllBytes().length == 0)
                    throw new IOException("an empty page");
            }
        }
        return pages;
    }

    public static void main(String[] arguments) throws Exception {
        LogManager.getLogManager().reset();
        try (Connection connection = database.getConnection()) {
            connection.createStatement().execute(
                "create table if not exists item(id int primary key, shelf int, name varchar, price int, sold int) as "
                + "select x, mod(x, 50), 'item ' || mod(x, 97), mod(x, 1000), 1 from system_range(1, 5000)");
        }
        // A JVM takes only one such factory, and the soak loads Tomcat again and again.
        org.apache.catalina.webresources.TomcatURLStreamHandlerFactory.disable();
        Tomcat tomcat = new Tomcat(); // which opens no port for shutting down
        tomcat.setBaseDir(Files.createDirectories(Path.of("tomcat")).toAbsolutePath().toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Tomcat.addServlet(tomcat.addContext("", null), "shop", new WebShop()).addMapping("/");
        tomcat.start();
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000;
        Callable<Integer> client = () -> browse(tomcat.getConnector().getLocalPort(), end);
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            for (Future<Integer> pages : clients.invokeAll(Collections.nCopies(CLIENTS, client)))
                System.out.println(pages.get() + " pages");
        } finally {
            clients.shutdown();
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
