package dev.sluice.log.table;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a commit changes of a table's definition, for a catalog that keeps a copy of that.
 *
 * @param previousMetadata what {@code metadata} replaces
 */
public record DefinitionChange(
        Optional<Protocol> protocol,
        Optional<Metadata> metadata,
        Optional<Metadata> previousMetadata,
        List<DomainMetadata> domains) {
    public static final DefinitionChange NONE =
            new DefinitionChange(Optional.empty(), Optional.empty(), Optional.empty(), List.of());

    public static DefinitionChange of(List<Action> actions, Optional<Metadata> previous) {
        Optional<Metadata> metadata = Streams.findLast(Streams.stream(Iterables.filter(actions, Metadata.class)));
        return new DefinitionChange(
                Streams.findLast(Streams.stream(Iterables.filter(actions, Protocol.class))),
                metadata,
                metadata.flatMap(_ -> previous),
                Streams.stream(Iterables.filter(actions, DomainMetadata.class)).toList());
    }

    public Set<String> removedProperties() {
        return ImmutableSet.copyOf(Sets.difference(keys(previousMetadata), keys(metadata)));
    }

    private static Set<String> keys(Optional<Metadata> metadata) {
        return metadata.map(present -> present.configuration().keySet()).orElse(Set.of());
    }
}
