/**
 * Chooses the files of a scan on the coordinator, and cuts or combines them into splits.
 * A split holds all that a worker needs of the log. Splits are handed out while pruning goes on.
 */
package dev.sluice.plugin.read.split;
