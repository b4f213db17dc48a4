/**
 * What a procedure is made of, and how Trino's calls reach it. A procedure declares each argument once, as a {@code Parameter},
 * and implements {@code CallProcedure}, a {@code TableProcedure} or both.
 *
 * <p>Nothing here knows a particular procedure, or how rows are read and written.
 */
package dev.sluice.plugin.execute;
