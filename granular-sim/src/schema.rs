//! The JSON Schema of scenes, and the test that keeps it equal to the parser.

/// A JSON Schema (draft 7) of scene files, with which editors complete and explain keys.
pub const SCENE_SCHEMA: &str = include_str!("../scene.schema.json");

/// The parser answers an unknown key or word with all that it knows there. So it is asked at every place in the schema.
#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::{Value, json};

    use super::*;
    use crate::{Example, Scene};

    const STRANGER: &str = "zzzzzzzzzzzzzzzzzzzzzzzz";
    /// Entries that lead the parser to tables which the built-in scenes do not.
    const BODIES: [&str; 7] = [
        "box.size = [1, 1, 1], fill = { min = [0, 0, 0], max = [9, 9, 9], count = 1 }",
        "capsule = { radius = 1, length = 1 }, fill = { min = [0, 0, 0], max = [9, 9, 9], count = 1 }",
        "hull.points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], fill = { min = [0, 0, 0], max = [9, 9, 9], count = 1 }",
        "clump.spheres = [[0, 0, 0, 1]], fill = { min = [0, 0, 0], max = [9, 9, 9], count = 1 }",
        "sphere.radius = 1, position = [0, 0, 0]",
        "sphere.radius = 1, fill = { min = [0, 0, 0], max = [9, 9, 9], count = 1 }",
        "file = 'f'",
    ];

    fn scenes() -> Vec<Value> {
        let scene = |body: &str| {
            format!(
                "time = {{ step = 1, end = 1 }}\nmaterials.m = {{ density = 1, friction = 0 }}\n\
                 pairs = {{ materials = ['m', 'm'], friction = 0 }}\nbodies = {{ material = 'm', {body} }}\n\
                 walls = {{ material = 'm', container = {{ min = [0, 0, 0], max = [9, 9, 9] }} }}"
            )
        };
        let texts = BODIES.map(scene).into_iter().chain(Example::all().iter().map(|example| example.text.to_owned()));
        texts.map(|text| toml::from_str(&text).unwrap()).collect()
    }

    /// `node`, and all that it stands for: references, alternatives and the items of a list.
    fn facets<'a>(node: &'a Value, root: &'a Value) -> Vec<&'a Value> {
        let referred = node["$ref"].as_str().map(|pointer| root.pointer(&pointer[1..]).unwrap());
        let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| node[key].as_array()).flatten();
        let inner = referred.into_iter().chain(alternatives).chain(node.get("items"));
        [node].into_iter().chain(inner.flat_map(|inner| facets(inner, root))).collect()
    }

    /// Each scene with `value` at `path`, and again without each key beside it, which it may have to replace.
    fn placed(scene: &Value, path: &[&str], value: &Value) -> Vec<Value> {
        let Some((&key, rest)) = path.split_first() else { return vec![value.clone()] };
        if let Some(items) = scene.as_array() {
            return items.iter().flat_map(|item| placed(item, path, value)).collect();
        }
        let table = scene.as_object().cloned().unwrap_or_default();
        let key = if key == "*" { table.keys().next().map_or("name", String::as_str) } else { key };
        let mut scenes = Vec::new();
        for inner in placed(&scene[key], rest, value) {
            for dropped in table.keys().filter(|_| !scene[key].is_object() || rest.is_empty()).map(Some).chain([None]) {
                let mut table = table.clone();
                table.retain(|other, _| Some(other) != dropped);
                table.insert(key.to_owned(), inner.clone());
                scenes.push(table.into());
            }
        }
        scenes
    }

    /// What the parser offers instead of `value` at `path`, in messages that say `cue`.
    fn offered(scenes: &[Value], path: &[&str], value: &Value, cue: &str) -> BTreeSet<String> {
        let complaint =
            |scene: Value| Scene::parse("s", &toml::to_string(&scene).ok()?, &[]).err().map(|error| error.to_string());
        let offer = |message: String| -> Option<Vec<String>> {
            let list = message.split_once(&format!("{STRANGER}{cue}; use "))?.1;
            Some(list.split('`').skip(1).step_by(2).map(str::to_owned).collect())
        };
        let tries = scenes.iter().flat_map(|scene| placed(scene, path, value));
        tries.filter_map(complaint).filter_map(offer).flatten().collect()
    }

    fn differences(node: &Value, path: &[&str], root: &Value, scenes: &[Value]) -> Vec<String> {
        let facets = facets(node, root);
        let properties = || facets.iter().filter_map(|facet| facet["properties"].as_object()).flatten();
        let words = facets.iter().filter_map(|facet| facet["enum"].as_array()).flatten().filter_map(Value::as_str);
        let mut found = Vec::new();
        for (listed, accepted) in [
            (
                properties().map(|(key, _)| key.clone()).collect::<BTreeSet<String>>(),
                offered(scenes, path, &json!({ STRANGER: 1 }), "` is not a key"),
            ),
            (words.map(str::to_owned).collect(), offered(scenes, path, &json!(STRANGER), "\"")),
        ] {
            let at = path.join(".");
            found.extend(accepted.difference(&listed).map(|word| format!("the schema lacks `{word}` in `{at}`")));
            found.extend(listed.difference(&accepted).map(|word| format!("no scene here accepts `{word}` in `{at}`")));
        }
        let named =
            facets.iter().filter_map(|facet| facet.get("additionalProperties")).filter(|inner| inner.is_object());
        for (key, inner) in
            properties().map(|(key, inner)| (key.as_str(), inner)).chain(named.map(|inner| ("*", inner)))
        {
            found.extend(differences(inner, &[path, &[key]].concat(), root, scenes));
        }
        found
    }

    #[test]
    fn the_schema_has_the_keys_and_words_that_the_parser_accepts() {
        let schema: Value = serde_json::from_str(SCENE_SCHEMA).unwrap();
        let found = differences(&schema, &[], &schema, &scenes());
        assert!(found.is_empty(), "update scene.schema.json:\n{}", found.join("\n"));
    }

    /// The dotted keys under `node`. Every size is written as a sphere's radius is, so that one stands for all.
    fn keys(node: &Value, root: &Value) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        for facet in facets(node, root) {
            let named =
                facet.get("additionalProperties").filter(|inner| inner.is_object()).map(|inner| ("sand", inner));
            let listed =
                facet["properties"].as_object().into_iter().flatten().map(|(key, inner)| (key.as_str(), inner));
            found.extend(listed.clone().map(|(key, _)| format!("{key}.")));
            for (key, inner) in listed.chain(named).filter(|(key, _)| !["scale", "equivalent_radius"].contains(key)) {
                found.extend(keys(inner, root).into_iter().map(|rest| format!("{key}.{rest}")));
            }
        }
        found
    }

    #[test]
    fn every_key_stands_in_a_fixture() {
        let mut written = Vec::new();
        for path in std::fs::read_dir(crate::scene::fixture_tests::FOLDER).unwrap().map(|entry| entry.unwrap().path()) {
            if path.extension().is_some_and(|ending| ending == "toml") {
                let without_indices = |key: String| key.split(['[', ']']).step_by(2).collect::<String>() + ".";
                written.extend(Scene::load(path, &[]).unwrap().values.keys().cloned().map(without_indices));
            }
        }
        let schema: Value = serde_json::from_str(SCENE_SCHEMA).unwrap();
        let mut missing = keys(&schema, &schema);
        assert!(missing.contains("walls.free.turns."));
        missing.retain(|key| !written.iter().any(|known| known.starts_with(key)));
        assert!(missing.is_empty(), "add a scene with these keys to tests/fixtures/scene-v1: {missing:?}");
    }

    #[test]
    fn a_key_or_a_word_that_is_taken_out_of_the_schema_is_missed() {
        let text = SCENE_SCHEMA.replace("\"normal\":", "\"direction\":").replace("\"pgs\", ", "");
        let schema: Value = serde_json::from_str(&text).unwrap();
        let found = differences(&schema, &[], &schema, &scenes()[..1]);
        for expected in ["the schema lacks `pgs` in `solver.method`", "the schema lacks `normal` in `walls.plane`"] {
            assert!(found.iter().any(|difference| difference == expected), "{found:?}");
        }
    }
}
