/**
 * How those who delete files and those who come to need them keep out of each other's way without a lock. Each writes
 * its own note first and then reads the other's, so at least one sees the other. A clone's record ends only with proof
 * that it needs no file.
 */
package dev.sluice.optimizeprocedure.handshake;
