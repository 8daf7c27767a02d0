package shop;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Service;

/** A work queue on a list and a delay queue on a sorted set. */
@Service
public class Queues {
    @SuppressWarnings("rawtypes")
    private static final RedisScript<List> TAKE_DUE = Scripts.load("take-due", List.class);

    private final StringRedisTemplate redis;

    Queues(StringRedisTemplate redis) {
        this.redis = redis;
    }

    void submit(String job) {
        redis.opsForList().leftPush("queue:mail", job);
    }

    /** The job stays in a second list until it is finished, so a crash cannot lose it. */
    String take(Duration patience) {
        return redis.opsForList().rightPopAndLeftPush("queue:mail", "queue:mail:active", patience);
    }

    void finish(String job) {
        redis.opsForList().remove("queue:mail:active", 1, job);
    }

    void schedule(String job, Instant due) {
        redis.opsForZSet().add("queue:delayed", job, due.toEpochMilli());
    }

    @SuppressWarnings("unchecked")
    List<String> takeDue(Instant now) {
        return redis.execute(TAKE_DUE, List.of("queue:delayed"), Long.toString(now.toEpochMilli()));
    }
}
