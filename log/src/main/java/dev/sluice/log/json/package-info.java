/** The one JSON configuration for all that is in a log. */
package dev.sluice.log.json;
