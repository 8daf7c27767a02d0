package shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationEvent;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.events.AbstractSessionEvent;

/** Spring Session's indexed repository, driven over HTTP like a browser. */
abstract class SessionTest {
    private final Shop shop;
    private final RedisIndexedSessionRepository sessions;
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final HttpClient browser = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY).cookieHandler(new CookieManager()).build();

    SessionTest(Shop shop) {
        this.shop = shop;
        sessions = shop.get(RedisIndexedSessionRepository.class);
        shop.context().addApplicationListener((ApplicationEvent event) -> {
            if (event instanceof AbstractSessionEvent session) {
                events.add(event.getClass().getSimpleName() + " " + session.getSessionId());
            }
        });
    }

    private String send(String method, String path) throws Exception {
        String port = shop.context().getEnvironment().getProperty("local.server.port");
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody()).build();
        var response = browser.send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }

    @Test
    void surviveAChangeOfIdAndAreFoundByUser() throws Exception {
        String first = send("POST", "/login?user=mei&seconds=1800");
        Shop.waitUntil(() -> events.contains("SessionCreatedEvent " + first));
        String second = send("POST", "/rotate");
        assertThat(send("GET", "/me")).isEqualTo("mei");
        assertThat(sessions.findByPrincipalName("mei")).containsOnlyKeys(second);
        assertThat(sessions.findById(first)).isNull();
    }

    @Test
    void endAtLogout() throws Exception {
        String id = send("POST", "/login?user=lin&seconds=1800");
        send("POST", "/logout");
        Shop.waitUntil(() -> events.contains("SessionDeletedEvent " + id));
        assertThat(send("GET", "/me")).isEqualTo("nobody");
        assertThat(sessions.findByPrincipalName("lin")).isEmpty();
    }

    @Test
    void expireUnattended() throws Exception {
        String id = send("POST", "/login?user=bo&seconds=1");
        Shop.waitUntil(() -> events.contains("SessionExpiredEvent " + id));
        assertThat(send("GET", "/me")).isEqualTo("nobody");
    }
}
