package dev.sluice.plugin.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plugin.testing.Lake;
import io.trino.Session;
import io.trino.spi.security.Identity;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

final class TestViewCredentials {
    /** Trino looks a view's tables up as its owner, and reads them as the caller. A count needs only the snapshot. */
    @Test
    void aViewsOwnerLendsNoSnapshot() throws IOException {
        Lake owner = Lake.create();
        owner.run("CREATE TABLE secret AS SELECT * FROM (VALUES 1, 2) t(x)");
        Caches.age(owner.folder("secret"), Instant.parse("2024-01-01T00:00:00Z"));
        AtomicBoolean refusing = new AtomicBoolean();
        Lake lake = owner.reopen(Map.of(), Caches.watched(_ -> {
            if (refusing.get()) {
                throw new IOException("Access Denied");
            }
        }));
        lake.run("CREATE VIEW counted SECURITY DEFINER AS SELECT count(*) n FROM secret");
        assertThat(lake.count("TABLE counted")).isEqualTo(2);

        // The owner's snapshot is held and needs no request, so storage now refuses only the visitor.
        refusing.set(true);
        Identity visitor = Identity.forUser("visitor")
                .withExtraCredentials(Map.of("token", "bad"))
                .build();
        Session session = Session.builder(lake.session())
                .setIdentity(visitor)
                .setOriginalIdentity(visitor)
                .build();
        assertThat(lake.count("TABLE counted")).isEqualTo(2);
        for (String sql : List.of("TABLE counted", "TABLE counted UNION ALL SELECT count(*) FROM secret")) {
            assertThatThrownBy(() -> lake.trino().execute(session, sql))
                    .hasMessageContainingAll("log file", "Access Denied");
        }
    }
}
