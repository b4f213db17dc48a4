package dev.sluice.log.expression;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;

/**
 * Those of Sluice's functions and operators that Spark allows in a generated column. It checks a table's expressions again
 * whenever it changes the metadata, which every insert into an identity column does.
 */
final class GenerationFunctions {
    private static final ImmutableSet<String> ALLOWED = ImmutableSet.copyOf(
            Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().split("""
                    + - * / % & | ^ || [] = == <=> <> != < <= > >= and or not in like rlike regexp case
                    coalesce greatest if iff ifnull isnan isnotnull isnull least nanvl nullif nvl nvl2
                    bigint binary boolean date decimal double float int smallint string timestamp tinyint
                    abs acos asin atan atan2 bin bround ceil ceiling conv degrees div e exp expm1 factorial floor hex hypot
                    ln log log10 log1p log2 mod negative pi pmod positive pow power radians rint round shiftleft shiftright
                    shiftrightunsigned sign signum sqrt
                    ascii base64 bit_length char char_length character_length chr concat concat_ws decode elt encode
                    find_in_set format_string get_json_object initcap instr lcase left len length levenshtein locate lower
                    lpad ltrim octet_length overlay position printf regexp_extract regexp_like regexp_replace repeat replace
                    reverse right rpad rtrim soundex space split substr substring substring_index translate trim ucase
                    unbase64 unhex upper
                    crc32 hash md5 sha sha1 sha2 xxhash64
                    add_months date_add date_diff date_format date_part date_sub date_trunc dateadd datediff datepart day
                    dayofmonth dayofweek dayofyear from_unixtime from_utc_timestamp hour last_day make_date make_timestamp
                    make_timestamp_ltz make_timestamp_ntz minute month months_between next_day quarter second timestampadd
                    timestampdiff to_date to_timestamp to_timestamp_ltz to_timestamp_ntz to_unix_timestamp to_utc_timestamp
                    trunc try_to_timestamp unix_timestamp weekday weekofyear year
                    array array_contains array_distinct array_except array_intersect array_join array_max array_min
                    array_position array_remove array_union arrays_overlap cardinality element_at map map_keys map_values
                    named_struct size slice sort_array struct"""));

    private GenerationFunctions() {}

    static boolean allows(String function) {
        return ALLOWED.contains(function);
    }
}
