package shop;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

public record Product(long id, String name, BigDecimal price, List<String> tags) implements Serializable {
    static Product named(long id, String name) {
        return new Product(id, name, new BigDecimal("59.90"), new ArrayList<>(List.of("新品", "tea")));
    }
}
