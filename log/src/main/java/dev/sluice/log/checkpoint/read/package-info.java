/**
 * Reads the actions of a checkpoint of any kind. Damage is a {@code DamagedLogException}, so that the caller can
 * reach the version through other files.
 */
package dev.sluice.log.checkpoint.read;
