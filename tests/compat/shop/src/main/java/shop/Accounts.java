package shop;

import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.data.redis.connection.BitFieldSubCommands;
import org.springframework.data.redis.connection.BitFieldSubCommands.BitFieldType;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Service;

/** Revoked tokens, the permissions of roles, and daily sign-ins. */
@Service
public class Accounts {
    private final StringRedisTemplate redis;

    Accounts(StringRedisTemplate redis) {
        this.redis = redis;
    }

    void revoke(String token, Duration remainingLife) {
        redis.opsForValue().set("token:blacklist:" + token, "", remainingLife);
    }

    boolean isRevoked(String token) {
        return redis.hasKey("token:blacklist:" + token);
    }

    void grant(String role, String... permissions) {
        redis.opsForHash().put("role:permissions", role, String.join(",", permissions));
    }

    boolean allows(List<String> roles, String permission) {
        return redis.<String, String>opsForHash().multiGet("role:permissions", roles).stream()
                .anyMatch(granted -> granted != null && List.of(granted.split(",")).contains(permission));
    }

    /** Signs in and returns the number of days in a row, counted within the month. */
    int signIn(String user, LocalDate day) {
        String key = "sign:%s:%tY%<tm".formatted(user, day);
        redis.opsForValue().setBit(key, day.getDayOfMonth() - 1, true);
        redis.expireAt(key, day.withDayOfMonth(1).plusMonths(1).atStartOfDay().toInstant(ZoneOffset.UTC));
        var daysSoFar = BitFieldSubCommands.create().get(BitFieldType.unsigned(day.getDayOfMonth())).valueAt(0);
        return Long.numberOfTrailingZeros(~redis.opsForValue().bitField(key, daysSoFar).get(0));
    }
}
