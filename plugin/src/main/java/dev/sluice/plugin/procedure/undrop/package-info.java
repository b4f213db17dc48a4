/**
 * {@code undrop_table}, {@code purge_dropped_tables} and {@code system.dropped_tables}. A dropped table keeps the rights
 * of the name that it had, and a caller who could not see that name does not see the table.
 */
package dev.sluice.plugin.procedure.undrop;
