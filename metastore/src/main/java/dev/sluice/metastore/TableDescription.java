package dev.sluice.metastore;

import java.util.Optional;

/** A copy of what the log says at one version, for tools that read only the metastore. */
public record TableDescription(long version, String schema, Optional<String> comment) {}
