/**
 * A table's folder as one user sees it. The stores' clients are made to behave alike here, so that the code above
 * sees one kind of failure, one listing, one atomic write and one test of what lies in a folder. Nothing here knows
 * of versions.
 */
package dev.sluice.log.storage;
