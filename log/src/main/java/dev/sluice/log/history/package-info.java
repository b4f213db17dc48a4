/**
 * The time of each version, and the version at a time. Whatever shows or takes a version's time asks
 * {@code CommitTimes}.
 */
package dev.sluice.log.history;
