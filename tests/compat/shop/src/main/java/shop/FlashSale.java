package shop;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.StreamOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Service;

/** Sells limited stock. The keys of a sale share a hash tag, so it also runs on a Cluster. */
@Service
public class FlashSale {
    enum Outcome { ACCEPTED, SOLD_OUT, DUPLICATE }

    static final String GROUP = "fulfilment";
    private static final RedisScript<String> BUY = Scripts.load("flash-sale", String.class);

    private final StringRedisTemplate redis;
    private final StreamOperations<String, String, String> streams;

    FlashSale(StringRedisTemplate redis) {
        this.redis = redis;
        this.streams = redis.opsForStream();
    }

    static String key(String sale, String part) {
        return "sale:{" + sale + "}:" + part;
    }

    void open(String sale, int stock) {
        redis.opsForValue().set(key(sale, "stock"), Integer.toString(stock));
        streams.createGroup(key(sale, "orders"), ReadOffset.from("0"), GROUP);
    }

    Outcome buy(String sale, String user) {
        long id = Instant.now().getEpochSecond() << 32 | redis.opsForValue().increment("id:order");
        var keys = List.of(key(sale, "stock"), key(sale, "buyers"), key(sale, "orders"));
        return Outcome.valueOf(redis.execute(BUY, keys, user, Long.toString(id)));
    }

    List<MapRecord<String, String, String>> nextOrders(String sale, String worker) {
        return streams.read(Consumer.from(GROUP, worker),
                StreamReadOptions.empty().count(7).block(Duration.ofMillis(100)),
                StreamOffset.create(key(sale, "orders"), ReadOffset.lastConsumed()));
    }

    void acknowledge(MapRecord<String, String, String> order) {
        streams.acknowledge(GROUP, order);
    }
}
