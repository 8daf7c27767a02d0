package shop;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class SessionController {
    private static final String USER = FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME;

    @PostMapping("/login")
    String login(HttpSession session, @RequestParam String user, @RequestParam int seconds) {
        session.setAttribute(USER, user);
        session.setAttribute("cart", Product.named(7, "茶壶"));
        session.setMaxInactiveInterval(seconds);
        return session.getId();
    }

    @GetMapping("/me")
    String me(HttpServletRequest request) {
        HttpSession session = request.getSession(false);
        return session == null ? "nobody" : (String) session.getAttribute(USER);
    }

    @PostMapping("/rotate")
    String rotate(HttpServletRequest request) {
        return request.changeSessionId();
    }

    @PostMapping("/logout")
    void logout(HttpSession session) {
        session.invalidate();
    }
}
