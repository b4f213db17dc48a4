/**
 * Moves filters and projections from a plan into a table handle, and turns them into conditions on files.
 * A filter is enforced only where it settles whole files. What is not understood prunes nothing.
 */
package dev.sluice.plugin.read.filter;
