/**
 * The tables about a table, such as {@code "t$files"}. They stream from the coordinator, and only to those who may
 * read all of the table itself.
 */
package dev.sluice.plugin.read.systemtable;
