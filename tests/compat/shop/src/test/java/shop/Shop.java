package shop;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A running shop, and the servers that tests/compat/run started for it. */
record Shop(ConfigurableApplicationContext context) implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    static Shop start(String driver, String... settings) {
        String[] arguments = Stream.concat(Stream.of("spring.data.redis.client-type=" + driver), Stream.of(settings))
                .map(setting -> "--" + setting).toArray(String[]::new);
        return new Shop(SpringApplication.run(ShopApplication.class, arguments));
    }

    static int port(String server) {
        return Integer.parseInt(System.getenv(server + "_PORT"));
    }

    static String address(String server) {
        return "127.0.0.1:" + port(server);
    }

    static void waitUntil(Callable<Boolean> condition) {
        Awaitility.await().pollInSameThread().pollInterval(Duration.ofMillis(20)).atMost(PATIENCE).until(condition);
    }

    <T> T get(Class<T> type) {
        return context.getBean(type);
    }

    StringRedisTemplate redis() {
        return get(StringRedisTemplate.class);
    }

    @Override
    public void close() {
        context.close();
    }
}
