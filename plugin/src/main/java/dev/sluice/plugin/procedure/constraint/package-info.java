/**
 * {@code add_constraint} and {@code drop_constraint}. A constraint is added only after every existing row has met it.
 */
package dev.sluice.plugin.procedure.constraint;
