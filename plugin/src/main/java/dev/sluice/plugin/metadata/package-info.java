/**
 * Trino's calls for metadata, splits and pages, each handed to the service that answers it. Nothing here reads a file or commits.
 * Handles are unwrapped here, so that services get the types that they need.
 */
package dev.sluice.plugin.metadata;
