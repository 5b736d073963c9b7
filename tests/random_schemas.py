"""Small schemas, made at random."""

import json

from hypothesis import strategies as st
from support import keys, scalars


def keywords(options):
    some = st.lists(st.sampled_from(sorted(options)), min_size=1, max_size=3, unique=True)
    return some.flatmap(lambda names: st.fixed_dictionaries({name: options[name] for name in names}))


SIMPLE = {
    "type": st.sampled_from(["string", "integer", "number", "boolean", "null", "array", "object"]),
    "enum": st.lists(scalars, min_size=1, max_size=3, unique_by=json.dumps),
    "const": scalars,
    "pattern": st.sampled_from(["^a", "b", "[0-9]"]),
    "multipleOf": st.sampled_from([2, 3, 0.5]),
    "uniqueItems": st.just(True),
    "required": st.lists(keys, min_size=1, max_size=2, unique=True),
    **dict.fromkeys(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], st.integers(-2, 3)),
    **dict.fromkeys(["minLength", "maxLength", "minItems", "maxItems"], st.integers(0, 3)),
    **dict.fromkeys(["minProperties", "maxProperties"], st.integers(0, 2)),
}


def nesting(inner):
    several = st.lists(inner, min_size=1, max_size=3)
    return keywords(
        {
            "properties": st.dictionaries(keys, inner, max_size=2),
            **dict.fromkeys(["allOf", "anyOf", "oneOf", "prefixItems"], several),
            **dict.fromkeys(["not", "if", "then", "else", "contains", "propertyNames"], inner),
            **dict.fromkeys(["items", "additionalProperties"], inner | st.just(False)),
        }
    )


schemas = st.recursive(keywords(SIMPLE), nesting, max_leaves=5)
