//! What is public is documented, so the product uses only what any user gets.

use super::source::Module;

pub fn faults(modules: &[Module]) -> Vec<String> {
    let fault = |module: &Module| {
        let count = module.tokens.windows(3).filter(|&tokens| tokens == ["doc", "(", "hidden"]).count();
        (count > 0).then(|| format!("{} hides {count} of its items from the documentation", module.file.display()))
    };
    modules.iter().filter_map(fault).collect()
}

#[test]
fn a_hidden_item_is_found_in_any_file() {
    let root = ("lib.rs", "/// Not `#[doc(hidden)]`.\npub mod a;");
    let modules = super::source::sample(&[root, ("a.rs", "#[doc(hidden)]\npub fn b() {}")]);
    assert_eq!(faults(&modules), ["a.rs hides 1 of its items from the documentation"]);
}
