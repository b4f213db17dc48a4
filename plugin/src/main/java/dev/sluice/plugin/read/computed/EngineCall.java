package dev.sluice.plugin.read.computed;

import static io.trino.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;

import io.trino.spi.Page;
import io.trino.spi.PageIndexer;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.expression.StandardFunctions;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.TypeUtils;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Has Trino evaluate a call once for each distinct row of its inputs. The splits of a task share the results. */
final class EngineCall {
    private final Formula.Call call;
    private final List<Formula> inputs;
    private final ConnectorExpressionEvaluator.Prepared prepared;
    private final PageIndexerFactory indexers;
    private final Map<Map<String, NullableValue>, NullableValue> results = new ConcurrentHashMap<>();

    EngineCall(
            Formula.Call call,
            ConnectorSession session,
            ConnectorExpressionEvaluator evaluator,
            PageIndexerFactory indexers) {
        this.call = call;
        this.inputs = inputsOf(call).distinct().toList();
        this.prepared = evaluator.prepare(session, Expressions.toExpression(call, inputs));
        this.indexers = indexers;
    }

    /** Trino's evaluator for connectors knows no {@code coalesce}. */
    static boolean canEvaluate(Formula.Call call) {
        return !call.function().equals(StandardFunctions.COALESCE_FUNCTION_NAME.getName());
    }

    private static Stream<Formula> inputsOf(Formula formula) {
        return (formula instanceof Formula.Call call && canEvaluate(call)) || formula instanceof Formula.Literal
                ? formula.operands().stream().flatMap(EngineCall::inputsOf)
                : Stream.of(formula);
    }

    /** The terms that the scan computes itself. */
    List<Formula> inputs() {
        return inputs;
    }

    /** @param rows of the {@link #inputs} */
    Block evaluate(Page rows) {
        PageIndexer indexer =
                indexers.createPageIndexer(inputs.stream().map(Formula::type).toList());
        int[] ids = indexer.indexPage(rows);
        int[] examples = new int[indexer.getMaxIndex() + 1];
        for (int row = 0; row < ids.length; row++) {
            examples[ids[row]] = row;
        }
        BlockBuilder distinct = call.type().createBlockBuilder(null, examples.length);
        for (int row : examples) {
            NullableValue result = results.computeIfAbsent(bindings(rows, row), this::ask);
            TypeUtils.writeNativeValue(call.type(), distinct, result.getValue());
        }
        return DictionaryBlock.create(ids.length, distinct.build(), ids);
    }

    private Map<String, NullableValue> bindings(Page rows, int row) {
        Map<String, NullableValue> bindings = new HashMap<>();
        for (int input = 0; input < inputs.size(); input++) {
            // A copy, so that the key does not hold on to the page.
            Block value = rows.getBlock(input).getSingleValueBlock(row);
            bindings.put(
                    Expressions.variable(input),
                    new NullableValue(
                            inputs.get(input).type(),
                            TypeUtils.readNativeValue(inputs.get(input).type(), value, 0)));
        }
        return bindings;
    }

    private NullableValue ask(Map<String, NullableValue> bindings) {
        if (prepared.tryEvaluate(bindings) instanceof ConnectorExpressionEvaluator.EvaluationResult.Value result) {
            return new NullableValue(call.type(), result.value());
        }
        throw new TrinoException(
                GENERIC_INTERNAL_ERROR,
                "Trino cannot evaluate %s. Set the session's materialized_view_rewrite_enabled to false"
                        .formatted(call));
    }
}
