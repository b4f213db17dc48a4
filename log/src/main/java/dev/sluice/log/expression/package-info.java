/**
 * Parses and evaluates the SQL that tables store in constraints, generated columns and defaults. It means what it means
 * to Spark in ANSI mode, unless only delta-rs can read it. What cannot be computed exactly is refused, never
 * approximated.
 */
package dev.sluice.log.expression;
