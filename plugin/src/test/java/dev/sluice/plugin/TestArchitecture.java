package dev.sluice.plugin;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The shape that docs/architecture.md describes, over the main code of all the modules in the plugin. */
final class TestArchitecture {
    /** Each may import only those before it. */
    private static final List<List<String>> LAYERS = List.of(
            List.of(".handle", ".config"),
            List.of(
                    ".monitor",
                    ".cache",
                    ".catalog",
                    ".commit",
                    ".transaction",
                    ".metastore",
                    ".unity..",
                    ".security",
                    ".view",
                    ".execute",
                    ".job"),
            List.of(".read.."),
            List.of(".write.."),
            List.of(".ddl.."),
            List.of(".procedure.."),
            List.of(".metadata", ""));

    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar") && !location.contains("/test/dev/"))
            .importPackages("dev.sluice");

    @Test
    void noPackageLiesOnACycle() {
        slices().matching("dev.sluice.(**)").should().beFreeOfCycles().check(CODE);
    }

    @Test
    void layersImportOnlyThoseBeforeThem() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(0, layer)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(layer, LAYERS.size())))
                    .check(CODE);
        }
    }

    @Test
    void everyPackageOfThePluginHasALayer() {
        noClasses()
                .that()
                .resideInAPackage("dev.sluice.plugin..")
                .should()
                .resideOutsideOfPackages(packages(LAYERS))
                .check(CODE);
    }

    @Test
    void everyPackageSaysWhatItIsFor() throws IOException {
        try (Stream<Path> modules = Files.list(Path.of(".."))) {
            for (Path sources : modules.map(module -> module.resolve("src/main/java"))
                    .filter(Files::exists)
                    .toList()) {
                try (Stream<Path> files = Files.walk(sources)) {
                    assertThat(files.filter(Files::isRegularFile)
                                    .map(Path::getParent)
                                    .distinct())
                            .allSatisfy(folder -> assertThat(folder.resolve("package-info.java"))
                                    .exists());
                }
            }
        }
    }

    private static String[] packages(List<List<String>> layers) {
        return layers.stream()
                .flatMap(List::stream)
                .map("dev.sluice.plugin"::concat)
                .toArray(String[]::new);
    }
}
