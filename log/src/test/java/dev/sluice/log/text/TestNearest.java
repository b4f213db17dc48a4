package dev.sluice.log.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

final class TestNearest {
    private static final List<String> NAMES = List.of("id", "x", "region", "regions", "orderDate");

    @Test
    void findsWhatWasMeant() {
        assertThat(Nearest.to("regoin", NAMES)).hasValue("region");
        assertThat(Nearest.to("ORDER_DATE ", NAMES)).hasValue("orderDate");
        assertThat(Nearest.offer("di", NAMES)).isEqualTo(". Did you mean 'id'?");
    }

    @Test
    void offersNothingFarAway() {
        assertThat(Nearest.to("price", NAMES)).isEmpty();
        assertThat(Nearest.offer("y", NAMES)).isEmpty();
    }
}
