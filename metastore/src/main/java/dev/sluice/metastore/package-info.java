/**
 * Names of schemas, tables and views, and the locations that they stand for. Nothing here reads a Delta log.
 * The packages below implement these interfaces, and only they know a metastore's client.
 */
package dev.sluice.metastore;
