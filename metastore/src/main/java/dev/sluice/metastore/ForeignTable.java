package dev.sluice.metastore;

import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/** Anything else in a shared metastore: a Hive or Iceberg table, or a view of Hive's or a materialized one. */
public record ForeignTable(SchemaTableName name, boolean view, Optional<String> location) implements Relation {}
