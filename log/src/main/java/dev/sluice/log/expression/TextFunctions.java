package dev.sluice.log.expression;

import static dev.sluice.log.expression.Operand.BIGINT;
import static dev.sluice.log.expression.Operand.TEXT;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.util.Locale;
import java.util.stream.IntStream;

/** Functions that take a string apart character by character. */
final class TextFunctions {
    /** The Soundex digit of each letter. A vowel parts equal digits, and H and W do not. */
    private static final String SOUNDS = "0123012-02245501262301-202";

    private TextFunctions() {}

    static void define(FunctionTable table) {
        table.strict(
                "initcap",
                STRING,
                TEXT,
                text -> Splitter.on(' ')
                        .splitToStream(text)
                        .map(TextFunctions::capitalize)
                        .collect(joining(" ")));
        table.strict("ascii", INTEGER, TEXT, text -> text.isEmpty() ? 0L : (long) text.codePointAt(0));
        table.strict("chr char", STRING, BIGINT, code -> code < 0 ? "" : Character.toString((int) (code % 256)));
        table.strict("translate", STRING, TEXT, TEXT, TEXT, TextFunctions::translate);
        table.strict("levenshtein", INTEGER, TEXT, TEXT, TextFunctions::editDistance);
        table.strict("soundex", STRING, TEXT, TextFunctions::soundex);
        table.strict("luhn_check", BOOLEAN, TEXT, TextFunctions::passesLuhn);
    }

    private static String capitalize(String word) {
        StringBuilder result = new StringBuilder();
        int[] letters = word.codePoints().toArray();
        for (int index = 0; index < letters.length; index++) {
            String letter = Character.toString(letters[index]);
            if (index == 0) {
                if (letter.toUpperCase(Locale.ROOT).length() != letter.length()) {
                    // Its capital is several letters, on which the releases of Spark disagree.
                    throw Errors.unsupported(
                            "initcap of a word that begins with %s is not supported".formatted(letter));
                }
                result.appendCodePoint(Character.toTitleCase(letters[0]));
            } else {
                result.append(letter.equals("Σ") ? smallSigma(letters, index) : letter.toLowerCase(Locale.ROOT));
            }
        }
        return result.toString();
    }

    /** Beside anything but a letter, its form depends on Unicode properties that Java does not tell. */
    private static String smallSigma(int[] word, int index) {
        boolean last = index == word.length - 1;
        if (!hasCase(word[last ? index - 1 : index + 1])) {
            throw Errors.unsupported("initcap of Σ beside a character that is no letter is not supported");
        }
        return last ? "ς" : "σ";
    }

    private static boolean hasCase(int letter) {
        int type = Character.getType(letter);
        return type == Character.UPPERCASE_LETTER || type == Character.LOWERCASE_LETTER;
    }

    private static String translate(String text, String from, String to) {
        int[] replacements = to.codePoints().toArray();
        StringBuilder result = new StringBuilder();
        text.codePoints().forEach(character -> {
            int found = from.indexOf(character);
            if (found < 0) {
                result.appendCodePoint(character);
                return;
            }
            int position = from.codePointCount(0, found);
            // Spark takes the character 0 for no replacement.
            if (position < replacements.length && replacements[position] != 0) {
                result.appendCodePoint(replacements[position]);
            }
        });
        return result.toString();
    }

    private static long editDistance(String from, String to) {
        int[] second = to.codePoints().toArray();
        int[] costs = IntStream.rangeClosed(0, second.length).toArray();
        for (int character : from.codePoints().toArray()) {
            int diagonal = costs[0]++;
            for (int index = 1; index < costs.length; index++) {
                int replaced = diagonal + (character == second[index - 1] ? 0 : 1);
                diagonal = costs[index];
                costs[index] = Math.min(replaced, Math.min(costs[index], costs[index - 1]) + 1);
            }
        }
        return costs[second.length];
    }

    private static String soundex(String text) {
        String capitals = Ascii.toUpperCase(text);
        if (text.isEmpty() || !Ascii.isUpperCase(capitals.charAt(0))) {
            return text;
        }
        StringBuilder code = new StringBuilder().append(capitals.charAt(0));
        char previous = sound(capitals.charAt(0));
        for (int index = 1; index < capitals.length() && code.length() < 4; index++) {
            char sound = sound(capitals.charAt(index));
            if (sound != '-') {
                if (sound != '0' && sound != previous) {
                    code.append(sound);
                }
                previous = sound;
            }
        }
        return Strings.padEnd(code.toString(), 4, '0');
    }

    private static char sound(char capital) {
        return Ascii.isUpperCase(capital) ? SOUNDS.charAt(capital - 'A') : '0';
    }

    private static boolean passesLuhn(String number) {
        int sum = 0;
        for (int index = 0; index < number.length(); index++) {
            int digit = Character.digit(number.charAt(number.length() - 1 - index), 10);
            if (digit < 0) {
                return false;
            }
            int weighted = digit << (index % 2);
            sum += weighted / 10 + weighted % 10;
        }
        return !number.isEmpty() && sum % 10 == 0;
    }
}
