//! The fuzzing of the query limits, and what they assume of the schema.

use async_graphql::parser::parse_schema;
use async_graphql::parser::types::{TypeKind, TypeSystemDefinition};
use async_graphql::{Request, Variables};
use futures_util::{FutureExt, StreamExt};
use serde_json::json;

use super::Documents;
use super::prices::{self, Items, Prices};
use crate::fuzz;

const SEEDS: &[&str] = &[
    "query A($n: Int = 5, $b: Boolean! = true) { conversations(first: $n) { nodes { ...F id @skip(if: $b) } } } fragment F on Conversation { id members { nodes { user { name } } } }",
    r#"mutation ($s: String!) { a: send(input: {conversationId: "c_1", clientMessageId: $s, content: {body: """x \""" y""", metadata: {a: [[1.5e3, null]]}}}) { replayed } }"#,
    "subscription S { ... on Subscription { conversationChanged { reason reason } } } # \"comment\n query B { __typename }",
    r#"query ($l: [[ID!]]! = [["\u00e9\""]]) { __schema { types { fields { type { ofType { name } } } } } x: __type(name: "User") { name } serverInfo { version } }"#,
];
const WORDS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "\"",
    "\"\"\"",
    "\\",
    "\\u",
    "\\uD800",
    "#",
    "\r",
    "\u{feff}",
    "...F",
    "... {",
    " fragment F on Query { ...F ...F }",
    "@include(if: $b)",
    "$n",
    "first: 2147483648",
    "-0",
    "1e999",
    "!",
    "a:",
    "{a:",
    "nodes {",
];

#[test]
fn fuzz_the_query_limits() {
    let schema = super::super::schema().finish();
    let documents = Documents::new(schema.names());
    let seed = |random: &mut fastrand::Rng| random.choice(SEEDS).unwrap().as_bytes().to_vec();
    fuzz::run(seed, &WORDS.iter().map(|word| word.as_bytes()).collect::<Vec<_>>(), |input| {
        let variables = Variables::from_json(json!({"n": input.len() % 128, "s": "text", "b": input.len() % 2 == 0}));
        let operation = documents.prepare(Request::new(String::from_utf8_lossy(input)).variables(variables), 0);
        // What the limits let through must be safe for async-graphql too.
        operation.map(|operation| schema.execute_stream(operation.request).next().now_or_never()).is_ok()
    });
}

#[test]
fn a_name_tells_whether_an_input_is_an_int_or_json() {
    let inputs: Vec<_> = super::integers::inputs().into_iter().map(|(name, of)| (name, of.to_string())).collect();
    assert!(inputs.iter().any(|(name, of)| name == "sequence" && of == "Int"));
    for (name, of) in inputs.iter().filter(|(_, of)| ["Int", "JSON"].contains(&of.trim_matches(['[', ']', '!']))) {
        assert!(!of.starts_with('['), "{name} is a list");
        assert!(inputs.iter().all(|(other, its)| other != name || its == of), "{name} has two types");
    }
}

#[test]
fn every_list_says_how_many_items_it_costs() {
    let (prices, mut lists) = (Prices::new(prices::registry()), 0);
    for (type_name, of) in prices::registry().types {
        assert!(!of.is_abstract(), "`cost` takes every fragment to be on the type around it");
        for (name, field) in of.fields().into_iter().flatten() {
            let (price, is_list) = (&prices.of_type(&type_name).unwrap()[name], field.ty.starts_with('['));
            assert_eq!(
                price.items.is_some(),
                is_list,
                "{type_name}.{name} needs an `items` tag if it is a list, and only then"
            );
            let understood = usize::from(price.points != 1) + usize::from(is_list) + usize::from(price.most.is_some());
            assert_eq!(field.tags.len(), understood, "{type_name}.{name} has a tag that means nothing");
            lists += usize::from(is_list);
        }
    }
    assert!(lists > 30, "{lists}");
}

/// The first release priced fields by their names, and its manual published that.
fn price_in_first_release(type_name: &str, field: &str) -> (usize, Items) {
    let points = match field {
        "body" => 100,
        "metadata" => 25,
        "avatarUrl" | "imageUrl" | "externalContactUrl" | "excerpt" => 5,
        _ => 1,
    };
    let items = match (type_name, field) {
        ("Query" | "Mutation" | "Subscription", _) | ("Conversation", "members") => Items::Fixed(1),
        (_, "nodes" | "edges" | "messages") => Items::Page,
        (_, "members" | "users") => Items::Fixed(100),
        (_, "readReceipts" | "mentions" | "attachments" | "stickers") => Items::Fixed(10),
        (_, "reactions" | "reactors") => Items::Fixed(2),
        _ => Items::Fixed(1),
    };
    (points, items)
}

#[test]
fn the_first_releases_fields_cost_what_they_did() {
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/promises/released/0.1.0/schema.graphql");
    let (prices, mut fields) = (Prices::new(prices::registry()), 0);
    for definition in parse_schema(std::fs::read_to_string(released).unwrap()).unwrap().definitions {
        let TypeSystemDefinition::Type(named) = definition else { continue };
        let (type_name, TypeKind::Object(object)) = (named.node.name.node, named.node.kind) else { continue };
        for name in object.fields.iter().map(|field| field.node.name.node.as_str()) {
            let price = &prices.of_type(&type_name).unwrap()[name];
            let now = (price.points, price.items.unwrap_or(Items::Fixed(1)));
            assert_eq!(now, price_in_first_release(&type_name, name), "{type_name}.{name}");
            fields += 1;
        }
    }
    assert!(fields > 250, "{fields}");
}

#[test]
fn a_document_costs_the_sum_that_the_manual_gives() {
    let documents = Documents::new(super::super::schema().finish().names());
    let cases = [
        ("{ viewer { id user { avatarUrl } } }", 1_000 + 1 + 1 + 5),
        ("{ conversations(first: 7) { nodes { ... { members { nodes { role } } } } } }", 1_000 + 1 + 7 * (1 + 1 + 50)),
        (r#"{ inbox(id: "a") { ...M } } fragment M on Inbox { members { role } }"#, 1_000 + 1 + 100),
        (
            "subscription { conversationChanged { message { body reactions { reactors { name } } } } }",
            1_000 + 1 + 100 + 1 + 2 * (1 + 2),
        ),
        ("mutation { upsertUsers(input: {users: []}) { users { metadata } } }", 1_000 + 1 + 100 * 25),
        ("{ __schema { types { fields { args { name } } } } }", 1_000 + 1 + 100 * (1 + 10 * (1 + 2))),
    ];
    for (document, cost) in cases {
        assert_eq!(
            documents.prepare(Request::new(document), 0).map(|operation| operation.cost).ok(),
            Some(cost),
            "{document}"
        );
    }
}
