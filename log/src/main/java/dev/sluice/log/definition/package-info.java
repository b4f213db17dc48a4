/**
 * A table's next definition while a statement builds it. It starts as a whole copy of the last one, so that nothing
 * another engine stored is lost, and it commits nothing.
 */
package dev.sluice.log.definition;
