/**
 * Queries. The packages are layers: {@code filter}, then {@code split}, then {@code answers} on the coordinator and
 * {@code scan} on the workers. Nothing here commits, and a snapshot's files are reached only through its scans.
 */
package dev.sluice.plugin.read;
