package dev.sluice.plugin.procedure.load;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import java.util.List;

public final class LoadConfig {
    private List<String> allowedLocations = List.of();

    public List<String> getAllowedLocations() {
        return allowedLocations;
    }

    @Config("delta.copy-into.allowed-locations")
    @ConfigDescription("Folders from which whoever may insert into a table may load files")
    public LoadConfig setAllowedLocations(List<String> value) {
        allowedLocations = List.copyOf(value);
        return this;
    }
}
