/**
 * {@code DeltaTable}, the value that stands for a table, and {@code TableLog}, the one seam to its log. Only a
 * {@code TableLog} says which versions exist, or makes one. Each implementation must pass {@code TestTableLogs}.
 */
package dev.sluice.log.table;
