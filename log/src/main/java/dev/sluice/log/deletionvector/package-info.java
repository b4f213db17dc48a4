/**
 * Deletion vectors: their positions, their stored forms and their names. A vector is held against its checksum and
 * its descriptor before it is used.
 */
package dev.sluice.log.deletionvector;
