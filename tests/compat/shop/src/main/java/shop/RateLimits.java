package shop;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Service;

@Service
public class RateLimits {
    private static final RedisScript<Boolean> FIXED = Scripts.load("fixed-window", Boolean.class);
    private static final RedisScript<Boolean> SLIDING = Scripts.load("sliding-window", Boolean.class);

    private final StringRedisTemplate redis;

    RateLimits(StringRedisTemplate redis) {
        this.redis = redis;
    }

    boolean allowFixed(String user, int limit, Duration window) {
        return redis.execute(FIXED, List.of("limit:fixed:" + user), "" + limit, "" + window.toMillis());
    }

    boolean allowSliding(String user, int limit, Duration window, Instant now) {
        return redis.execute(SLIDING, List.of("limit:sliding:" + user), "" + limit, "" + window.toMillis(),
                "" + now.toEpochMilli(), UUID.randomUUID().toString());
    }
}
