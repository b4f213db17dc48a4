/**
 * The way from a table's name to its log, storage and credentials, and the catalog's threads.
 * Nothing outside this package opens storage from a location: it asks {@code TableCatalog}.
 */
package dev.sluice.plugin.catalog;
