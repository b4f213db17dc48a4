package dev.sluice.plugin.read.paths;

import static io.trino.spi.expression.StandardFunctions.CAST_FUNCTION_NAME;
import static io.trino.spi.expression.StandardFunctions.TRY_CAST_FUNCTION_NAME;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.VariantCasts;
import dev.sluice.log.schema.VariantPath;
import dev.sluice.log.schema.VariantPath.Form;
import dev.sluice.plugin.handle.SluiceColumn;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.FunctionName;
import io.trino.spi.expression.Variable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Recognizes the expressions that take a path.
 *
 * @param variants by their variables
 */
record PathCalls(Map<String, SluiceColumn> variants) {
    private static final FunctionName SUBSCRIPT = new FunctionName("$operator$subscript");
    private static final ImmutableMap<FunctionName, Form> JSON_FUNCTIONS = ImmutableMap.of(
            new FunctionName("json_extract_scalar"), Form.TEXT, new FunctionName("json_extract"), Form.JSON);

    /** A variant inside a struct that is scanned too has been put together anyway. */
    static PathCalls of(Map<String, ColumnHandle> assignments) {
        Map<String, SluiceColumn> columns = Maps.transformValues(assignments, SluiceColumn.class::cast);
        return new PathCalls(Map.copyOf(Maps.filterValues(
                columns,
                column -> column.role() == SluiceColumn.Role.DATA
                        && column.ref().type() == DeltaPrimitive.VARIANT
                        && columns.values().stream()
                                .noneMatch(other -> other.ref().encloses(column.ref())))));
    }

    Optional<PathCall> match(ConnectorExpression expression) {
        if (!(expression instanceof Call call)) {
            return Optional.empty();
        }
        FunctionName function = call.getFunctionName();
        if ((function.equals(CAST_FUNCTION_NAME) || function.equals(TRY_CAST_FUNCTION_NAME))
                && PathCall.CAST_TYPES.containsKey(call.getType())) {
            return matchAccess(call.getArguments().getFirst())
                    .map(inner -> new PathCall(inner.variant(), inner.path(), inner.access(), Optional.of(call)));
        }
        return matchAccess(call);
    }

    private Optional<PathCall> matchAccess(ConnectorExpression expression) {
        if (!(expression instanceof Call call)
                || call.getArguments().size() != 2
                || !(call.getArguments().getLast() instanceof Constant constant)
                || !(constant.getValue() instanceof Slice text)
                || !VariantCasts.isUtf8(text)) {
            return Optional.empty();
        }
        ConnectorExpression target = call.getArguments().getFirst();
        if (call.getFunctionName().equals(SUBSCRIPT)) {
            return variant(target)
                    .map(variant -> subscript(variant, List.of(), text, call))
                    .or(() -> matchAccess(target)
                            .filter(outer -> outer.path().subscripts())
                            .map(outer ->
                                    subscript(outer.variant(), outer.path().steps(), text, call)));
        }
        Form form = JSON_FUNCTIONS.get(call.getFunctionName());
        return variant(target)
                .filter(_ -> form != null)
                .flatMap(variant -> JsonPaths.steps(text.toStringUtf8())
                        .map(steps -> new PathCall(
                                variant,
                                new VariantPath(steps, false, form, Optional.empty()),
                                call,
                                Optional.empty())));
    }

    private static PathCall subscript(SluiceColumn variant, List<String> before, Slice key, Call call) {
        List<String> steps = ImmutableList.<String>builder()
                .addAll(before)
                .add(key.toStringUtf8())
                .build();
        return new PathCall(
                variant, new VariantPath(steps, true, Form.VARIANT, Optional.empty()), call, Optional.empty());
    }

    private Optional<SluiceColumn> variant(ConnectorExpression expression) {
        return expression instanceof Variable variable
                ? Optional.ofNullable(variants.get(variable.getName()))
                : Optional.empty();
    }
}
