use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::*;
use crate::Scene;

/// `node`, and all that it stands for: references, alternatives and the items of a list.
fn facets<'a>(node: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let referred = node["$ref"].as_str().map(|pointer| root.pointer(&pointer[1..]).unwrap());
    let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| node[key].as_array()).flatten();
    let inner = referred.into_iter().chain(alternatives).chain(node.get("items"));
    [node].into_iter().chain(inner.flat_map(|inner| facets(inner, root))).collect()
}

/// The dotted keys under `node`. Every size is written as a sphere's radius is, so that one stands for all.
fn keys(node: &Value, root: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for facet in facets(node, root) {
        let named = facet.get("additionalProperties").filter(|inner| inner.is_object()).map(|inner| ("sand", inner));
        let listed = facet["properties"].as_object().into_iter().flatten().map(|(key, inner)| (key.as_str(), inner));
        found.extend(listed.clone().map(|(key, _)| format!("{key}.")));
        for (key, inner) in listed.chain(named).filter(|(key, _)| !["scale", "equivalent_radius"].contains(key)) {
            found.extend(keys(inner, root).into_iter().map(|rest| format!("{key}.{rest}")));
        }
    }
    found
}

/// Loading them also has each reader check its keys and words against their declaration.
#[test]
fn every_key_stands_in_a_fixture() {
    let mut written = Vec::new();
    for path in std::fs::read_dir(crate::scene::fixture_tests::FOLDER).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|ending| ending == "toml") {
            let without_indices = |key: String| key.split(['[', ']']).step_by(2).collect::<String>() + ".";
            written.extend(Scene::load(path, &[]).unwrap().values.keys().cloned().map(without_indices));
        }
    }
    let schema: Value = serde_json::from_str(&SCENE_SCHEMA).unwrap();
    let mut missing = keys(&schema, &schema);
    assert!(missing.contains("walls.free.turns."));
    missing.retain(|key| !written.iter().any(|known| known.starts_with(key)));
    assert!(missing.is_empty(), "add a scene with these keys to tests/fixtures/scene-v1: {missing:?}");
}

#[test]
fn the_schema_says_what_the_readers_do() {
    let schema: Value = serde_json::from_str(&SCENE_SCHEMA).unwrap();
    let (top, wall) = (&schema["properties"], &schema["definitions"]["walls"]);
    let law = &top["solver"]["properties"]["law"];
    assert_eq!((&law["enum"], &law["default"]), (&json!(["relaxed", "coulomb"]), &json!("coulomb")));
    assert_eq!((&top["gravity"]["default"], &top["gravity"]["maxItems"]), (&json!([0.0, 0.0, -9.81]), &json!(3)));
    assert_eq!((&wall["required"], &wall["oneOf"][3]), (&json!(["material"]), &json!({ "required": ["mesh"] })));
}
