/**
 * What Trino carries through a plan and sends to workers: tables, columns and what was pushed into a scan.
 * A handle is a plain record that survives JSON, holds no credentials, and pins a version. This is the lowest layer.
 */
package dev.sluice.plugin.handle;
