/** What the log says about the values inside variants. */
package dev.sluice.log.variant;
