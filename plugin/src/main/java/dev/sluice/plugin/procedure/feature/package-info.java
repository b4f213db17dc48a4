/**
 * {@code drop_feature}. The feature's traces go first, and the protocol is lowered last. Each commit on the way leaves a
 * valid table with the same rows, so a run that stops is completed by the next.
 */
package dev.sluice.plugin.procedure.feature;
