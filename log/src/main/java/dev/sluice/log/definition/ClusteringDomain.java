package dev.sluice.log.definition;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Set;

/** The domain metadata that names a table's clustering columns. */
public final class ClusteringDomain {
    public static final String NAME = "delta.clustering";

    /** Ends the clustering of a table that keeps the feature. */
    public static final DomainMetadata NO_COLUMNS = new DomainMetadata(NAME, "{\"clusteringColumns\":[]}", false);

    private ClusteringDomain() {}

    /** The physical paths of the clustering columns, which must have statistics. */
    public static Set<List<String>> columns(TableHeader header) {
        DomainMetadata domain = header.domains().get(NAME);
        if (domain == null) {
            return Set.of();
        }
        try {
            // The reference writes each as a list of path parts, and the protocol's example as one name.
            return LogJson.MAPPER
                    .readTree(domain.configuration())
                    .path("clusteringColumns")
                    .valueStream()
                    .map(column -> column.isArray()
                            ? column.valueStream().map(JsonNode::asText).toList()
                            : List.of(column.asText()))
                    .collect(toImmutableSet());
        } catch (JsonProcessingException e) {
            throw new TrinoException(SLUICE_INVALID_LOG, "The domain %s is not valid JSON".formatted(NAME), e);
        }
    }
}
