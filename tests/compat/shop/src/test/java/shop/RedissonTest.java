package shop;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.redisson.Redisson;
import org.redisson.RedissonMultiLock;
import org.redisson.api.RLock;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.event.EntryUpdatedListener;
import org.redisson.config.Config;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedissonTest {
    private final List<RedissonClient> instances = Stream.of("MAIN", "SECOND", "THIRD")
            .map(server -> connect(config -> config.useSingleServer()
                    .setAddress("redis://" + Shop.address(server)).setTimeout(20_000)))
            .toList();
    private final RedissonClient redisson = instances.get(0);

    static RedissonClient connect(Consumer<Config> topology) {
        var config = new Config().setLockWatchdogTimeout(3000).setNettyThreads(2);
        topology.accept(config);
        return Redisson.create(config);
    }

    static void disconnect(RedissonClient client) {
        client.shutdown(0, 5, SECONDS);
    }

    /** Threads that do an unprotected read and write under the lock lose no update. */
    static void assertLockExcludes(RedissonClient client, String name) throws Exception {
        var counter = client.getAtomicLong(name + ":count");
        Crowd.rush(8, i -> {
            RLock lock = client.getLock(name);
            lock.lock(1, HOURS);
            counter.set(counter.get() + 1);
            lock.unlock();
            return null;
        });
        assertThat(counter.get()).isEqualTo(8);
    }

    @AfterAll
    void stop() {
        instances.forEach(RedissonTest::disconnect);
    }

    @Test
    void lockIsReentrantAndItsWatchdogRenewsIt() {
        RLock lock = redisson.getLock("redisson:lock:order");
        lock.lock();
        lock.lock();
        assertThat(lock.getHoldCount()).isEqualTo(2);
        assertThat(CompletableFuture.supplyAsync(lock::tryLock).join()).isFalse();

        var previous = new AtomicLong(Long.MAX_VALUE);
        Shop.waitUntil(() -> {
            long left = lock.remainTimeToLive();
            return left > previous.getAndSet(left);
        });

        lock.unlock();
        assertThat(lock.isLocked()).isTrue();
        lock.unlock();
        assertThat(lock.isLocked()).isFalse();
    }

    @Test
    void lockPassesBetweenWaiters() throws Exception {
        assertLockExcludes(redisson, "redisson:lock:stock");
    }

    @Test
    void multiLockNeedsAllThreeInstances() throws Exception {
        RLock[] parts = instances.stream().map(client -> client.getLock("redisson:lock:pay")).toArray(RLock[]::new);
        var all = new RedissonMultiLock(parts);
        assertThat(all.tryLock(30, 60, SECONDS)).isTrue();
        assertThat(parts).allMatch(RLock::isHeldByCurrentThread);
        all.unlock();

        CompletableFuture.runAsync(() -> parts[0].lock(1, HOURS)).join();
        assertThat(new RedissonMultiLock(parts[2], parts[1], parts[0]).tryLock()).isFalse();
        assertThat(List.of(parts[1], parts[2])).noneMatch(RLock::isLocked);
    }

    @Test
    @SuppressWarnings("deprecation")
    void delayedQueueDeliversWhenDue() throws Exception {
        var ready = redisson.<String>getBlockingQueue("redisson:orders");
        var delayed = redisson.getDelayedQueue(ready);
        delayed.offer("later", 1, HOURS);
        delayed.offer("soon", 200, MILLISECONDS);
        assertThat(ready.poll(60, SECONDS)).isEqualTo("soon");
        assertThat(delayed.readAll()).containsExactly("later");
        delayed.destroy();
    }

    @Test
    void rateLimiterHandsOutItsPermits() {
        var limiter = redisson.getRateLimiter("redisson:limit:sms");
        assertThat(limiter.trySetRate(RateType.OVERALL, 5, Duration.ofHours(1))).isTrue();
        assertThat(limiter.tryAcquire(3)).isTrue();
        assertThat(limiter.tryAcquire(3)).isFalse();
        assertThat(limiter.availablePermits()).isEqualTo(2);

        var quick = redisson.getRateLimiter("redisson:limit:api");
        quick.trySetRate(RateType.OVERALL, 2, Duration.ofMillis(200));
        assertThat(quick.tryAcquire(2)).isTrue();
        assertThat(quick.tryAcquire(2, Shop.PATIENCE)).isTrue();
    }

    /** The listener decodes lengths that a script packed, at the width that INFO's os line implies. */
    @Test
    void mapCacheExpiresEntriesAndReportsUpdates() {
        var cache = redisson.<String, String>getMapCache("redisson:codes");
        var updates = new CopyOnWriteArrayList<String>();
        cache.addListener((EntryUpdatedListener<String, String>) event ->
                updates.add(event.getKey() + ":" + event.getOldValue() + ">" + event.getValue()));
        cache.put("mei", "1234", 1, HOURS);
        cache.put("mei", "5678", 1, HOURS);
        cache.put("lin", "0000", 100, MILLISECONDS);

        Shop.waitUntil(() -> cache.get("lin") == null && !updates.isEmpty());
        assertThat(cache.get("mei")).isEqualTo("5678");
        assertThat(updates).containsExactly("mei:1234>5678");
    }

    @Test
    void bloomFilterKnowsItsMembers() {
        var filter = redisson.<Integer>getBloomFilter("redisson:bloom:products");
        var members = IntStream.range(0, 500).boxed().toList();
        assertThat(filter.tryInit(10_000, 0.01)).isTrue();
        filter.add(members);
        assertThat(filter.contains(members)).isEqualTo(500);
        assertThat(filter.contains(IntStream.range(500, 1000).boxed().toList())).isLessThan(5);
        assertThat(filter.count()).isBetween(480L, 520L);
    }
}
