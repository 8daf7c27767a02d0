package shop;

import java.util.List;
import org.springframework.data.geo.Distance;
import org.springframework.data.geo.GeoResult;
import org.springframework.data.geo.Metrics;
import org.springframework.data.geo.Point;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoLocation;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoSearchCommandArgs;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.domain.geo.GeoReference;
import org.springframework.stereotype.Service;

/** The leaderboard and people nearby. */
@Service
public class Community {
    private final StringRedisTemplate redis;

    Community(StringRedisTemplate redis) {
        this.redis = redis;
    }

    void award(String user, double points) {
        redis.opsForZSet().incrementScore("leaderboard", user, points);
    }

    List<String> leaders(int count) {
        return redis.opsForZSet().reverseRangeWithScores("leaderboard", 0, count - 1).stream()
                .map(entry -> entry.getValue() + "=" + entry.getScore()).toList();
    }

    Long rank(String user) {
        return redis.opsForZSet().reverseRank("leaderboard", user);
    }

    void checkIn(String user, double longitude, double latitude) {
        redis.opsForGeo().add("nearby:people", new Point(longitude, latitude), user);
    }

    List<GeoResult<GeoLocation<String>>> near(String user, double kilometres) {
        return redis.opsForGeo().search("nearby:people", GeoReference.fromMember(user),
                new Distance(kilometres, Metrics.KILOMETERS),
                GeoSearchCommandArgs.newGeoSearchArgs().includeDistance().sortAscending()).getContent();
    }
}
