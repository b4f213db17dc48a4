/**
 * The log of a catalog-managed table, for any catalog that implements {@code CommitCatalog}. A commit is staged as a file,
 * accepted by the catalog, and only then published under its usual name. The catalog alone says which version is the latest.
 */
package dev.sluice.log.managed;
