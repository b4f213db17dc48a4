/**
 * Scans that filter rows and compute columns themselves. Trino offers an aggregation only directly above a scan, so a
 * scan must take the filter and the expressions first, and honour them even if no aggregation follows. Each formula
 * gives exactly what Trino would have given.
 */
package dev.sluice.plugin.read.computed;
