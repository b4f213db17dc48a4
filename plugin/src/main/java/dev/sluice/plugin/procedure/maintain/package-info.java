/**
 * Looking after tables: {@code maintain}, {@code checkpoint}, {@code drop_extended_stats} and {@code system.table_health}.
 *
 * <p>What is due is decided by the procedures that do the work, so that the health table and {@code maintain} agree.
 */
package dev.sluice.plugin.procedure.maintain;
