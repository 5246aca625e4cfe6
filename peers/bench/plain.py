"""A saved model as one function of plain nested `if`s: the strongest peer at prediction."""

from typing import Any


def condition(node: Any, field: Any) -> str:
    """Whether a row takes branch 0."""
    value = "x" if field.get("optional") else f"row.{field['name']}"
    if "at_most" in node:
        test = f"{value} <= {node['at_most']}"
    else:
        labels = field.get("labels", ["false", "true"])
        cases = " | ".join(str(labels.index(label)) for label in node["among"])
        test = f"matches!({value} as u32, {cases})" if cases else "false"
    if not field.get("optional"):
        return test
    return f"row.{field['name']}.map_or({str(node['missing'] == 0).lower()}, |x| {test})"


def function(model: Any, features: str) -> str:
    """`fn plain`, which gives a class's index or a mean."""
    fields = {field["name"]: field for field in model["features"]}
    nodes = iter(model["nodes"])

    def expression() -> str:
        node = next(nodes)
        if "feature" in node:
            test = condition(node, fields[node["feature"]])
            return f"if {test} {{\n{expression()}\n}} else {{\n{expression()}\n}}"
        if "mean" in node:
            return f"{node['mean']!r}_f64 as _"
        return str(max(node["counts"], key=lambda count: count[1])[0])

    output = "u8" if model["classes"] else model["target"]["type"]
    return f"#[inline]\npub fn plain(row: &{features}) -> {output} {{\n{expression()}\n}}\n"
