/**
 * {@code clone}, {@code clone_schema} and {@code forget_clone}.
 *
 * <p>Planning writes nothing. A run makes the files, then the commit, then the name, so that the next run completes one that stopped.
 */
package dev.sluice.plugin.procedure.clone;
