package shop;

import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** Products behind Spring Cache. Negative ids do not exist. */
@Service
public class Catalogue {
    private final AtomicInteger loads = new AtomicInteger();

    @Cacheable("products")
    public Product find(long id) {
        loads.incrementAndGet();
        return id < 0 ? null : Product.named(id, "龙井茶 " + id);
    }

    @CachePut(cacheNames = "products", key = "#product.id()")
    public Product save(Product product) {
        return product;
    }

    @CacheEvict(cacheNames = "products", allEntries = true)
    public void forgetAll() {}

    /** How many look-ups missed the cache. */
    public int loads() {
        return loads.get();
    }
}
