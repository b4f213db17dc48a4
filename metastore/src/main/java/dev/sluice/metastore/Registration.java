package dev.sluice.metastore;

/**
 * How a catalog that has ids for its tables knows one of them.
 *
 * @param schema in the catalog's own letter case, as is {@code table}
 * @param ownsCommits whether the catalog decides the table's commits, and not its folder
 */
public record Registration(String id, String schema, String table, boolean ownsCommits) {}
