/**
 * Unity Catalog as a {@code TableCatalog} and a {@code Metastore}. One principal speaks for all of Trino's users. What is held
 * between transactions is only how names are spelled and the storage credentials: each statement loads its tables anew.
 */
package dev.sluice.plugin.unity;
