package shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ShutdownParams;
import shop.FlashSale.Outcome;

/** A primary and its replica under redis-sentinel, with a shop on each driver. */
class SentinelTest {
    private static Shop start(String driver) {
        return Shop.start(driver, "spring.data.redis.sentinel.master=shop",
                "spring.data.redis.sentinel.nodes=" + Shop.address("SENTINEL"),
                "spring.data.redis.timeout=5s", "spring.main.web-application-type=none");
    }

    private static boolean canWrite(Shop shop) {
        try {
            shop.redis().opsForValue().set("probe", "");
            return true;
        } catch (DataAccessException duringFailover) {
            return false;
        }
    }

    private static void stopPrimary() {
        try (var primary = new Jedis("127.0.0.1", Shop.port("PRIMARY"), 60_000)) {
            primary.set("last-write", "");
            assertThat(primary.waitReplicas(1, 50_000)).isEqualTo(1);
            primary.shutdown(ShutdownParams.shutdownParams().nosave());
        }
    }

    @Test
    void saleCarriesOnThroughAFailover() {
        try (var lettuce = start("lettuce"); var jedis = start("jedis");
                var sentinel = new Jedis("127.0.0.1", Shop.port("SENTINEL"), 60_000)) {
            var first = lettuce.get(FlashSale.class);
            var second = jedis.get(FlashSale.class);
            first.open("tea", 4);
            assertThat(first.buy("tea", "mei")).isEqualTo(Outcome.ACCEPTED);
            assertThat(second.buy("tea", "lin")).isEqualTo(Outcome.ACCEPTED);
            assertThat(first.nextOrders("tea", "worker")).hasSize(2);

            stopPrimary();
            Shop.waitUntil(() -> sentinel.sentinelGetMasterAddrByName("shop")
                    .equals(List.of("127.0.0.1", Integer.toString(Shop.port("REPLICA")))));
            Shop.waitUntil(() -> canWrite(lettuce) && canWrite(jedis));

            assertThat(second.buy("tea", "mei")).isEqualTo(Outcome.DUPLICATE);
            assertThat(first.buy("tea", "bo")).isEqualTo(Outcome.ACCEPTED);
            assertThat(second.buy("tea", "ana")).isEqualTo(Outcome.ACCEPTED);
            assertThat(first.buy("tea", "late")).isEqualTo(Outcome.SOLD_OUT);
            assertThat(second.nextOrders("tea", "worker")).extracting(order -> order.getValue().get("user"))
                    .containsExactly("bo", "ana");
            assertThat(jedis.redis().opsForStream().pending(FlashSale.key("tea", "orders"), FlashSale.GROUP)
                    .getTotalPendingMessages()).isEqualTo(4);
        }
    }
}
