package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RScript;

/** The shop configured for Cluster, on one node that owns every slot. */
class ClusterTest {
    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"lettuce", "jedis"})
    void shopRuns(String driver) throws Exception {
        try (var shop = Shop.start(driver, "spring.data.redis.cluster.nodes=" + Shop.address("CLUSTER"),
                "spring.main.web-application-type=none")) {
            var catalogue = shop.get(Catalogue.class);
            catalogue.forgetAll();
            assertThat(catalogue.find(1)).isEqualTo(catalogue.find(1));
            assertThat(catalogue.loads()).isEqualTo(1);

            Crowd.assertSaleNeverOversells(shop, driver);

            var script = Scripts.load("unlock", Long.class);
            assertThatThrownBy(() -> shop.redis().execute(script, List.of("a", "b"), "owner"))
                    .satisfiesAnyOf(
                            error -> assertThat(error).hasStackTraceContaining("CROSSSLOT"),
                            error -> assertThat(error).hasStackTraceContaining("same hashslot"));
        }
    }

    @Test
    void redissonLocksAndMeetsSlotErrors() throws Exception {
        var redisson = RedissonTest.connect(config -> config.useClusterServers()
                .addNodeAddress("redis://" + Shop.address("CLUSTER")).setTimeout(20_000));
        try {
            RedissonTest.assertLockExcludes(redisson, "redisson:lock:cluster");
            assertThatThrownBy(() -> redisson.getScript()
                    .eval(RScript.Mode.READ_WRITE, "return 1", RScript.ReturnType.INTEGER, List.of("a", "b")))
                    .hasMessageContaining("CROSSSLOT");
        } finally {
            RedissonTest.disconnect(redisson);
        }
    }
}
