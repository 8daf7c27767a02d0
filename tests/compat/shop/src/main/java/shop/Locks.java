package shop;

import java.time.Duration;
import java.util.List;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Service;

/** The SET NX lock, released by a script so that only its owner can. */
@Service
public class Locks {
    private static final RedisScript<Long> UNLOCK = Scripts.load("unlock", Long.class);

    private final StringRedisTemplate redis;

    Locks(StringRedisTemplate redis) {
        this.redis = redis;
    }

    boolean tryLock(String name, String owner, Duration lease) {
        return redis.opsForValue().setIfAbsent("lock:" + name, owner, lease);
    }

    boolean unlock(String name, String owner) {
        return redis.execute(UNLOCK, List.of("lock:" + name), owner) == 1;
    }
}
