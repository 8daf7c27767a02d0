package shop;

import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

final class Scripts {
    private Scripts() {}

    static <T> RedisScript<T> load(String name, Class<T> result) {
        return RedisScript.of(new ClassPathResource("scripts/" + name + ".lua"), result);
    }
}
