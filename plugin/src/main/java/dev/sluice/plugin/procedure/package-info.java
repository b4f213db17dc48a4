/**
 * What the procedures share. Each package below holds one family of them, and only ties its logic, which lies in the module
 * {@code optimize-procedure}, to names, rights and settings.
 *
 * <p>To add a procedure, implement one of the interfaces of {@code plugin.execute}, and name the class in its package's
 * {@code ProcedureModule}. It gets its tables from the statement's transaction, and commits through a {@code TableTransaction}.
 */
package dev.sluice.plugin.procedure;
