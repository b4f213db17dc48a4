/**
 * What a table's protocol and properties mean: the features that Sluice supports, the lowest protocol that a definition
 * needs, and the properties that a user may set. Works on actions alone, and reads no storage.
 */
package dev.sluice.log.features;
