/**
 * Judges files by what the log says of them: no row matches, some may, or all do. Scans, deletes and conflict checks
 * share {@code FilePruner}. What is unknown never prunes.
 */
package dev.sluice.log.pruning;
