package dev.sluice.plugin.handle;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Locale.ENGLISH;

import dev.sluice.log.bounds.End;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import java.util.Optional;

/**
 * An aggregate that a scan returns in place of rows.
 *
 * @param argument empty for {@code count(*)}
 */
public record AnswerColumn(Kind kind, Optional<SluiceColumn> argument) implements ColumnHandle {
    public static final AnswerColumn ROW_COUNT = new AnswerColumn(Kind.COUNT, Optional.empty());

    public enum Kind {
        COUNT,
        MIN,
        MAX
    }

    public String name() {
        return "%s(%s)"
                .formatted(
                        kind.name().toLowerCase(ENGLISH),
                        argument.map(SluiceColumn::name).orElse("*"));
    }

    public Type type() {
        return kind == Kind.COUNT ? BIGINT : argument.orElseThrow().type();
    }

    /** The end of the argument's order that it looks for; empty for a count. */
    public Optional<End> end() {
        return switch (kind) {
            case COUNT -> Optional.empty();
            case MIN -> Optional.of(End.LOW);
            case MAX -> Optional.of(End.HIGH);
        };
    }

    @Override
    public String toString() {
        return name() + ":" + type().getDisplayName();
    }
}
