/**
 * Answers an aggregate over a table from a fresh materialized view of it. A scan is only ever replaced by one with the
 * same result, below whatever row filters and masks Trino has put into the plan, so the answer needs no rights on the
 * view. Whatever is in doubt leaves the plan as it is.
 */
package dev.sluice.plugin.read.rewrite;
