package dev.sluice.plugin.execute;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import io.trino.spi.function.table.ArgumentSpecification;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

/** A name in lower case, and the parameters in the order of positional arguments. */
public record Signature(String name, List<Parameter<?>> parameters) {
    /** Where procedures and table functions are found. */
    public static final String SCHEMA = "system";

    public static Signature of(String name, Parameter<?>... parameters) {
        return new Signature(name, List.of(parameters));
    }

    /** As Trino wants the name of a table procedure. */
    public String upperCaseName() {
        return name.toUpperCase(ENGLISH);
    }

    public List<ArgumentSpecification> forTableFunction() {
        return parameters.stream()
                .<ArgumentSpecification>map(parameter -> {
                    ScalarArgumentSpecification.Builder argument = ScalarArgumentSpecification.builder()
                            .name(parameter.name().toUpperCase(ENGLISH))
                            .type(parameter.type());
                    return (parameter.isRequired() ? argument : argument.defaultValue(null)).build();
                })
                .toList();
    }

    List<Procedure.Argument> forCall() {
        return parameters.stream()
                .map(parameter -> new Procedure.Argument(
                        parameter.name().toUpperCase(ENGLISH), parameter.type(), parameter.isRequired(), null))
                .toList();
    }

    List<PropertyMetadata<?>> forExecute() {
        return Lists.transform(parameters, Parameter::property);
    }
}
