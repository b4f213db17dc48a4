package dev.sluice.optimizeprocedure.clone;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.optimizeprocedure.restore.HighWaterMarks;
import dev.sluice.optimizeprocedure.restore.Redefinition;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/** All that a clone takes from its source but the files. */
final class CloneDefinition {
    private static final String OWN_DOMAINS = "sluice.";
    private static final ImmutableMap<String, String> ROW_TRACKING_COLUMNS = ImmutableMap.of(
            TableConfiguration.ROW_ID_COLUMN,
            "_row-id-col-",
            TableConfiguration.ROW_COMMIT_VERSION_COLUMN,
            "_row-commit-version-col-");

    private CloneDefinition() {}

    /** @param target its current version, of which the actions repeat nothing */
    static List<Action> actions(
            TableHeader source, String tableId, Optional<Snapshot> target, CloneMode mode, long now, Job job) {
        Optional<TableHeader> replaced = target.map(Snapshot::header);
        Metadata metadata = metadata(source, tableId, replaced, mode, now);
        List<Action> actions = new ArrayList<>();
        if (target.isPresent()) {
            HighWaterMarks marks = HighWaterMarks.forClone(target.get(), source, job);
            actions.addAll(Redefinition.actions(target.get().header(), source, metadata, marks));
        } else {
            actions.addAll(List.of(source.protocol(), metadata));
            Optional.ofNullable(source.domains().get(ClusteringDomain.NAME)).ifPresent(actions::add);
        }
        if (mode == CloneMode.DEEP) {
            // A stream that is pointed at the copy goes on where it was.
            Set<Action> carried = new LinkedHashSet<>(source.transactions().values());
            carried.addAll(Maps.filterKeys(source.domains(), name -> name.startsWith(OWN_DOMAINS))
                    .values());
            replaced.ifPresent(header -> {
                header.transactions().values().forEach(carried::remove);
                header.domains().values().forEach(carried::remove);
            });
            actions.addAll(carried);
        }
        return actions;
    }

    private static Metadata metadata(
            TableHeader source, String tableId, Optional<TableHeader> replaced, CloneMode mode, long now) {
        Map<String, String> properties = Redefinition.properties(replaced, source);
        ROW_TRACKING_COLUMNS.forEach((key, prefix) -> {
            // Under the source's name, the ids that its files keep would collide with the clone's fresh ones.
            Optional<String> sourceName = source.configuration().get(key);
            Redefinition.set(
                    properties,
                    key,
                    replaced.flatMap(header -> header.configuration().get(key))
                            .filter(name -> !sourceName.equals(Optional.of(name)))
                            .or(() -> sourceName.map(_ -> prefix + UUID.randomUUID())));
        });
        Optional<Metadata> old = replaced.map(TableHeader::metadata);
        Metadata wanted = source.metadata();
        return new Metadata(
                tableId,
                old.flatMap(Metadata::name),
                mode == CloneMode.DEEP ? wanted.description() : old.flatMap(Metadata::description),
                wanted.formatProvider(),
                wanted.formatOptions(),
                wanted.schemaString(),
                wanted.partitionColumns(),
                properties,
                old.map(Metadata::createdTime).orElse(OptionalLong.of(now)),
                wanted.unknownFields());
    }
}
