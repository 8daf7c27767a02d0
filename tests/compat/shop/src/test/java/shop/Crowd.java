package shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.stream.MapRecord;
import shop.FlashSale.Outcome;

/** Many customers at once. */
final class Crowd {
    private Crowd() {}

    static <T> List<T> rush(int threads, IntFunction<T> action) throws Exception {
        var pool = Executors.newFixedThreadPool(threads);
        var gate = new CyclicBarrier(threads);
        try {
            var results = new ArrayList<T>();
            for (var result : pool.invokeAll(IntStream.range(0, threads).<Callable<T>>mapToObj(i -> () -> {
                gate.await();
                return action.apply(i);
            }).toList())) {
                results.add(result.get());
            }
            return results;
        } finally {
            pool.shutdown();
        }
    }

    /** Fifty users each try twice for thirty items, while a worker fulfils the orders. */
    static void assertSaleNeverOversells(Shop shop, String name) throws Exception {
        var sale = shop.get(FlashSale.class);
        var orders = new ArrayList<MapRecord<String, String, String>>();
        var streams = shop.redis().opsForStream();
        String stream = FlashSale.key(name, "orders");
        sale.open(name, 30);
        var worker = new Thread(() -> Shop.waitUntil(() -> {
            orders.addAll(sale.nextOrders(name, "worker-1"));
            return orders.size() >= 30;
        }));
        worker.start();

        var outcomes = rush(100, i -> sale.buy(name, "user-" + i / 2));
        worker.join();

        assertThat(outcomes).filteredOn(Outcome.ACCEPTED::equals).hasSize(30);
        assertThat(shop.redis().opsForValue().get(FlashSale.key(name, "stock"))).isEqualTo("0");
        assertThat(streams.size(stream)).isEqualTo(30);
        assertThat(orders).extracting(order -> order.getValue().get("user")).hasSize(30).doesNotHaveDuplicates();
        assertThat(orders).extracting(order -> order.getValue().get("id")).doesNotHaveDuplicates();

        orders.subList(2, 30).forEach(sale::acknowledge);
        var pending = streams.pending(stream, FlashSale.GROUP);
        assertThat(pending.getTotalPendingMessages()).isEqualTo(2);
        assertThat(pending.minRecordId()).isEqualTo(orders.get(0).getId());
    }
}
