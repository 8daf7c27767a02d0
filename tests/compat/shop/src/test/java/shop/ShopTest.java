package shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.actuate.data.redis.RedisHealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.SessionCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.listener.KeyExpirationEventMessageListener;
import org.springframework.data.redis.listener.PatternTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;

/** The shop on one server. Each driver has a database of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ShopTest {
    static class Lettuce extends ShopTest {
        Lettuce() {
            super("lettuce", 0);
        }
    }

    static class Jedis extends ShopTest {
        Jedis() {
            super("jedis", 1);
        }
    }

    private final Shop shop;
    private final StringRedisTemplate redis;
    private final RedisMessageListenerContainer listeners = new RedisMessageListenerContainer();

    ShopTest(String driver, int database) {
        shop = Shop.start(driver, "spring.data.redis.port=" + Shop.port("MAIN"),
                "spring.data.redis.database=" + database);
        redis = shop.redis();
    }

    @BeforeAll
    void listen() {
        listeners.setConnectionFactory(shop.get(RedisConnectionFactory.class));
        listeners.setTaskExecutor(Executors.newSingleThreadExecutor());
        listeners.setSubscriptionExecutor(task -> new Thread(task).start());
        listeners.setMaxSubscriptionRegistrationWaitingTime(Shop.PATIENCE.toMillis());
        listeners.afterPropertiesSet();
        listeners.start();
    }

    @AfterAll
    void stop() throws Exception {
        listeners.destroy();
        shop.close();
    }

    @Test
    void healthCheckIsUp() {
        var health = new RedisHealthIndicator(shop.get(RedisConnectionFactory.class)).health();
        assertThat(health.getStatus()).isEqualTo(Status.UP);
        assertThat(health.getDetails().get("version")).asString().matches("\\d+\\.\\d+\\.\\d+");
    }

    @Test
    @SuppressWarnings("unchecked")
    void jdkSerialisedKeysFieldsAndValuesRoundTrip() {
        RedisTemplate<Object, Object> jdk = shop.context().getBean("redisTemplate", RedisTemplate.class);
        var product = Product.named(1, "普洱茶");
        jdk.opsForValue().set("product:jdk:1", product, Duration.ofHours(1));
        jdk.opsForHash().put("cart:1001", 1L, product);
        jdk.opsForList().rightPushAll("history:1001", product, "text", 42);

        assertThat(jdk.opsForValue().get("product:jdk:1")).isEqualTo(product);
        assertThat(jdk.opsForHash().entries("cart:1001")).isEqualTo(Map.of(1L, product));
        assertThat(jdk.opsForList().range("history:1001", 0, -1)).containsExactly(product, "text", 42);
        assertThat(redis.hasKey("product:jdk:1")).as("the key itself is serialised").isFalse();
    }

    @Test
    @SuppressWarnings("unchecked")
    void jacksonValuesRoundTrip() {
        RedisTemplate<String, Object> json = shop.context().getBean("jsonTemplate", RedisTemplate.class);
        var product = Product.named(1281148133987654321L, "铁观音 🍵");
        json.opsForValue().set("product:json:1", product);
        json.opsForHash().putAll("order:1001", Map.of("status", "PAID", "item", product, "count", 2));

        assertThat(json.opsForValue().get("product:json:1")).isEqualTo(product);
        assertThat(redis.opsForValue().get("product:json:1")).contains("\"@class\":\"shop.Product\"");
        assertThat(json.opsForHash().increment("order:1001", "count", 3)).isEqualTo(5);
        assertThat(json.opsForHash().get("order:1001", "item")).isEqualTo(product);
    }

    @Test
    void cacheKeepsValuesAndNullsUntilEvicted() {
        var catalogue = shop.get(Catalogue.class);
        assertThat(catalogue.find(1)).isEqualTo(catalogue.find(1));
        assertThat(catalogue.find(-1)).isNull();
        assertThat(catalogue.find(-1)).isNull();
        assertThat(catalogue.loads()).isEqualTo(2);
        assertThat(redis.getExpire("shop:products::1")).isBetween(500L, 600L);

        catalogue.save(Product.named(1, "renamed"));
        assertThat(catalogue.find(1).name()).isEqualTo("renamed");

        catalogue.forgetAll();
        assertThat(redis.keys("shop:products::*")).isEmpty();
        assertThat(catalogue.find(1).name()).isEqualTo("龙井茶 1");
        assertThat(catalogue.find(-1)).isNull();
        assertThat(catalogue.loads()).isEqualTo(4);
    }

    @Test
    void revokedTokensAreForgottenWhenTheyLapse() {
        var accounts = shop.get(Accounts.class);
        accounts.revoke("long-lived", Duration.ofHours(2));
        accounts.revoke("short-lived", Duration.ofMillis(50));
        Shop.waitUntil(() -> !accounts.isRevoked("short-lived"));
        assertThat(accounts.isRevoked("long-lived")).isTrue();
    }

    @Test
    void rolesGrantPermissions() {
        var accounts = shop.get(Accounts.class);
        accounts.grant("clerk", "order:read");
        accounts.grant("管理员", "order:read", "order:refund");
        assertThat(accounts.allows(List.of("guest", "管理员"), "order:refund")).isTrue();
        assertThat(accounts.allows(List.of("guest", "clerk"), "order:refund")).isFalse();
    }

    @Test
    void signInStreakEndsAtAGapAndExpiresWithItsMonth() {
        var accounts = shop.get(Accounts.class);
        var first = LocalDate.now().plusMonths(1).withDayOfMonth(1);
        assertThat(List.of(0, 1, 3, 4, 5).stream().map(day -> accounts.signIn("mei", first.plusDays(day))))
                .containsExactly(1, 2, 1, 2, 3);
        long left = Duration.between(Instant.now(), first.plusMonths(1).atStartOfDay(ZoneOffset.UTC)).toSeconds();
        assertThat(redis.getExpire("sign:mei:%tY%<tm".formatted(first))).isCloseTo(left, within(60L));
    }

    @Test
    void lockHasOneOwner() throws Exception {
        var locks = shop.get(Locks.class);
        var won = Crowd.rush(16, i -> locks.tryLock("stock", "owner-" + i, Duration.ofMinutes(5)));
        assertThat(won).containsOnlyOnce(true);
        assertThat(locks.unlock("stock", "stranger")).isFalse();
        assertThat(locks.unlock("stock", "owner-" + won.indexOf(true))).isTrue();
        assertThat(locks.tryLock("stock", "next", Duration.ofMinutes(5))).isTrue();
    }

    @Test
    void flashSaleNeverOversells() throws Exception {
        Crowd.assertSaleNeverOversells(shop, "tea");
    }

    @Test
    void watchedTransactionFailsAfterAChange() {
        var attempts = new AtomicInteger();
        SessionCallback<List<Object>> spend = new SessionCallback<>() {
            @Override
            @SuppressWarnings({"unchecked", "rawtypes"})
            public List<Object> execute(RedisOperations operations) {
                operations.watch("balance:mei");
                if (attempts.getAndIncrement() == 0) {
                    CompletableFuture.runAsync(() -> redis.opsForValue().set("balance:mei", "100")).join();
                }
                operations.multi();
                operations.opsForValue().decrement("balance:mei", 30);
                return operations.exec();
            }
        };
        assertThat(redis.execute(spend)).isNullOrEmpty();
        assertThat(redis.execute(spend)).containsExactly(70L);
    }

    @Test
    void listQueueWakesAWaitingWorker() throws Exception {
        var queues = shop.get(Queues.class);
        var taken = CompletableFuture.supplyAsync(() -> queues.take(Duration.ofSeconds(15)));
        Shop.waitUntil(() -> redis.getClientList().stream().anyMatch(client -> "b".equals(client.getFlags())));
        List.of("welcome", "receipt", "survey").forEach(queues::submit);

        assertThat(taken.get()).isEqualTo("welcome");
        assertThat(queues.take(Duration.ofSeconds(1))).isEqualTo("receipt");
        queues.finish("welcome");
        assertThat(redis.opsForList().range("queue:mail:active", 0, -1)).containsExactly("receipt");
    }

    @Test
    void publishedMessagesArriveInOrder() {
        var heard = new CopyOnWriteArrayList<String>();
        listeners.addMessageListener((message, pattern) -> heard.add(new String(message.getBody(), UTF_8)),
                new PatternTopic("news.*"));
        Shop.waitUntil(() -> redis.convertAndSend("news.tea", "上新") == 1);
        redis.convertAndSend("weather", "rain");
        redis.convertAndSend("news.pots", "sale");
        Shop.waitUntil(() -> heard.size() >= 2);
        assertThat(heard).containsExactly("上新", "sale");
    }

    @Test
    void expiryEventsCancelUnpaidOrders() throws Exception {
        var expired = new CopyOnWriteArrayList<String>();
        var listener = new KeyExpirationEventMessageListener(listeners) {
            @Override
            protected void doHandleMessage(Message message) {
                expired.add(message.toString());
            }
        };
        listener.init();
        redis.opsForValue().set("order:unpaid:2", "", Duration.ofHours(1));
        redis.opsForValue().set("order:unpaid:1", "", Duration.ofMillis(300));
        Shop.waitUntil(() -> expired.contains("order:unpaid:1"));
        assertThat(expired).doesNotContain("order:unpaid:2");
        listener.destroy();
    }

    @Test
    void sortedSetReleasesJobsWhenDue() {
        var queues = shop.get(Queues.class);
        var now = Instant.now();
        queues.schedule("second", now.plusSeconds(20));
        queues.schedule("first", now.plusSeconds(10));
        queues.schedule("tomorrow", now.plusSeconds(86400));
        assertThat(queues.takeDue(now)).isEmpty();
        assertThat(queues.takeDue(now.plusSeconds(20))).containsExactly("first", "second");
        assertThat(queues.takeDue(now.plusSeconds(20))).isEmpty();
    }

    @Test
    void leaderboardRanksByPoints() {
        var community = shop.get(Community.class);
        community.award("mei", 10);
        community.award("小明", 25.5);
        community.award("ana", 5);
        community.award("mei", 20);
        assertThat(community.leaders(2)).containsExactly("mei=30.0", "小明=25.5");
        assertThat(community.rank("ana")).isEqualTo(2);
        assertThat(community.rank("nobody")).isNull();
    }

    @Test
    void peopleNearbyComeNearestFirst() {
        var community = shop.get(Community.class);
        community.checkIn("mei", 116.397, 39.908);
        community.checkIn("lin", 116.407, 39.908);
        community.checkIn("bo", 116.397, 39.938);
        community.checkIn("far", 121.473, 31.230);
        var near = community.near("mei", 5);
        assertThat(near).extracting(person -> person.getContent().getName()).containsExactly("mei", "lin", "bo");
        assertThat(near.get(2).getDistance().getValue()).isCloseTo(3.337, within(0.002));
    }

    @Test
    void fixedWindowAdmitsItsLimit() throws Exception {
        var limits = shop.get(RateLimits.class);
        assertThat(Crowd.rush(20, i -> limits.allowFixed("mei", 5, Duration.ofMinutes(5))))
                .filteredOn(allowed -> allowed).hasSize(5);
        assertThat(redis.getExpire("limit:fixed:mei")).isBetween(200L, 300L);
    }

    @Test
    void slidingWindowForgetsOldRequests() {
        var limits = shop.get(RateLimits.class);
        var start = Instant.now();
        assertThat(List.of(0, 30, 59, 61, 62, 91).stream()
                .map(second -> limits.allowSliding("mei", 2, Duration.ofMinutes(1), start.plusSeconds(second))))
                .containsExactly(true, true, false, true, false, true);
    }

    @Nested
    class Sessions extends SessionTest {
        Sessions() {
            super(shop);
        }
    }
}
