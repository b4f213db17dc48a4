/**
 * Builds, stores and searches the Bloom and sorted indexes of a table's files. An index only saves work: what it does
 * not cover, or cannot read, is never pruned. A segment never changes once it is written.
 */
package dev.sluice.datafile.index;
