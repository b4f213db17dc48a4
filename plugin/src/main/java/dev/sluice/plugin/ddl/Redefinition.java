package dev.sluice.plugin.ddl;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.snapshot.HeaderBuilder;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import java.util.List;
import java.util.Optional;

/**
 * A table's next definition, not yet committed.
 *
 * @param protocol empty if it stays
 * @param readsAllFiles whether it holds only for the files of the version that was read
 */
public record Redefinition(
        Optional<Protocol> protocol, Metadata metadata, List<DomainMetadata> domains, boolean readsAllFiles) {
    public List<Action> actions() {
        ImmutableList.Builder<Action> actions = ImmutableList.builder();
        protocol.ifPresent(actions::add);
        return actions.add(metadata).addAll(domains).build();
    }

    public TableHeader appliedTo(Snapshot read) {
        HeaderBuilder builder = new HeaderBuilder(Optional.of(read.header()));
        actions().forEach(builder::apply);
        return builder.build(read.storage(), read.version() + 1);
    }
}
