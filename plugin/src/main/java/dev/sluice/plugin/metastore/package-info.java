/**
 * Living in one metastore with other connectors and engines: bulk reads of entries, redirects, and finding a name by
 * its folder. What a table holds is always taken from its log, never from its entry.
 */
package dev.sluice.plugin.metastore;
