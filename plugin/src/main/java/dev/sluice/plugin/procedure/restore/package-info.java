/**
 * {@code restore}, which makes an earlier version current again by one new commit.
 */
package dev.sluice.plugin.procedure.restore;
