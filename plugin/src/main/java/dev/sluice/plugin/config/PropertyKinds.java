package dev.sluice.plugin.config;

import static io.trino.plugin.base.session.PropertyMetadataUtil.validateMaxDataSize;
import static io.trino.plugin.base.session.PropertyMetadataUtil.validateMinDataSize;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import dev.sluice.log.text.Durations;
import dev.sluice.log.text.Nearest;
import dev.sluice.log.text.Sizes;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Properties of a session, a table or a procedure that are typed as text. Outside a session, Trino puts its own error
 * code in the place of the one given here.
 */
public final class PropertyKinds {
    private PropertyKinds() {}

    public static PropertyMetadata<Duration> duration(String name, String description, @Nullable Duration byDefault) {
        return text(
                name,
                description,
                Duration.class,
                byDefault,
                text -> Durations.toAirlift(Durations.parse(name, text, INVALID_SESSION_PROPERTY)));
    }

    public static PropertyMetadata<DataSize> size(String name, String description, @Nullable DataSize byDefault) {
        return size(name, description, byDefault, "0B", Long.MAX_VALUE + "B");
    }

    public static PropertyMetadata<DataSize> size(
            String name, String description, @Nullable DataSize byDefault, String min, String max) {
        return text(name, description, DataSize.class, byDefault, text -> {
            DataSize size = Sizes.parse(name, text, INVALID_SESSION_PROPERTY);
            validateMinDataSize(name, size, DataSize.valueOf(min));
            validateMaxDataSize(name, size, DataSize.valueOf(max));
            return size;
        });
    }

    public static <T extends Enum<T>> PropertyMetadata<T> choice(
            String name, String description, Class<T> type, @Nullable T byDefault) {
        return text(
                name,
                "%s. Possible values: %s".formatted(description, List.of(type.getEnumConstants())),
                type,
                byDefault,
                text -> choose(name, text, type, INVALID_SESSION_PROPERTY));
    }

    public static <T extends Enum<T>> T choose(String name, String text, Class<T> type, ErrorCodeSupplier code) {
        T[] constants = type.getEnumConstants();
        return constants[
                indexOfChoice(name, text, Stream.of(constants).map(T::name).toList(), code)];
    }

    /** In any letter case, and with a hyphen or a space for an underscore. */
    public static int indexOfChoice(String name, String text, List<String> names, ErrorCodeSupplier code) {
        List<String> choices =
                names.stream().map(choice -> choice.toLowerCase(ENGLISH)).toList();
        int index = choices.indexOf(CharMatcher.whitespace()
                .trimAndCollapseFrom(text, '_')
                .replace('-', '_')
                .toLowerCase(ENGLISH));
        if (index < 0) {
            throw new TrinoException(
                    code,
                    "%s is '%s', and must be %s%s"
                            .formatted(
                                    name,
                                    text,
                                    choices.stream().collect(joining("' or '", "'", "'")),
                                    Nearest.offer(text, choices)));
        }
        return index;
    }

    private static <T> PropertyMetadata<T> text(
            String name, String description, Class<T> type, @Nullable T byDefault, Function<String, T> reader) {
        return new PropertyMetadata<>(
                name, description, VARCHAR, type, byDefault, false, text -> reader.apply((String) text), T::toString);
    }
}
