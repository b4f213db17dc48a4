package dev.sluice.optimizeprocedure.clustering;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnNames;
import dev.sluice.log.schema.FieldName;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The keys of a clustered table, and the marks on its files, in the forms that Spark writes and looks for. */
public record LiquidClustering(List<OrderColumn> keys, TableSchema schema) {
    public static final String PROVIDER = "liquid";

    /** Spark takes no more. */
    public static final int MAX_KEYS = 4;

    private static final String CUBE_TAG = "ZCUBE_ID";
    private static final String KEYS_TAG = "ZCUBE_ZORDER_BY";

    /** Empty for a table that has no clustering keys. */
    public static Optional<LiquidClustering> of(TableHeader header) {
        if (!header.supports(TableFeature.CLUSTERING)) {
            return Optional.empty();
        }
        TableSchema schema = header.schema();
        List<OrderColumn> keys = ClusteringDomain.columns(header).stream()
                .map(OrderColumn::ascending)
                .filter(key -> key.canOrder(schema) && !key.isPartitionColumn(schema))
                .limit(Arrangement.MAX_DIMENSIONS)
                .toList();
        return keys.isEmpty() ? Optional.empty() : Optional.of(new LiquidClustering(keys, schema));
    }

    public static DomainMetadata domain(List<OrderColumn> keys) {
        ObjectNode configuration = LogJson.newObject();
        ArrayNode columns = configuration.putArray("clusteringColumns");
        keys.forEach(key -> key.physicalPath().forEach(columns.addArray()::add));
        return new DomainMetadata(
                ClusteringDomain.NAME,
                configuration.put("domainName", ClusteringDomain.NAME).toString(),
                false);
    }

    /** The protocol forbids rewriting what another implementation clustered. */
    public static boolean belongsToAnother(AddFile file) {
        return file.clusteringProvider()
                .filter(provider -> !provider.equals(PROVIDER))
                .isPresent();
    }

    /** Files that were clustered together are a cube. */
    public static Optional<String> cube(AddFile file) {
        return file.clusteringProvider().map(_ -> file.tags().get(CUBE_TAG));
    }

    public Map<String, String> tags(String cube) {
        return Map.of(CUBE_TAG, cube, KEYS_TAG, keysAsJson());
    }

    /** Tells the files whose tags name the keys as they are called today. */
    public Predicate<AddFile> taggedWithKeys() {
        String expected = keysAsJson();
        return file -> expected.equalsIgnoreCase(file.tags().get(KEYS_TAG));
    }

    public String keysAsJson() {
        return LogJson.toText(Lists.transform(keys, key -> {
            List<FieldName> path = key.find(schema).orElseThrow().path();
            return ColumnNames.format(List.of(Lists.transform(path, FieldName::name)));
        }));
    }
}
