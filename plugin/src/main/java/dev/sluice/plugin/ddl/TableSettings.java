package dev.sluice.plugin.ddl;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.sluice.log.definition.Draft;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** All the {@link TableSetting}s. */
public final class TableSettings {
    private final Map<String, TableSetting> settings;

    @Inject
    TableSettings(Set<TableSetting> settings) {
        this.settings = Maps.uniqueIndex(settings, setting -> setting.property().getName());
    }

    public Collection<TableSetting> all() {
        return settings.values();
    }

    /** The part of a statement's properties that no setting handles. */
    public <T> Map<String, T> others(Map<String, T> properties) {
        return Maps.filterKeys(properties, name -> !settings.containsKey(name));
    }

    void apply(Draft draft, Map<String, Optional<Object>> properties) {
        settings.forEach((name, setting) -> {
            if (properties.containsKey(name)) {
                setting.apply(draft, properties.get(name));
            }
        });
    }
}
