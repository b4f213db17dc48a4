/** Starts Unity Catalog's open-source server, in a JVM that has only that server's libraries. */
package dev.sluice.unityserver;
