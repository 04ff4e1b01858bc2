//! One caller of the HTTP API.

use std::sync::{Arc, Mutex};

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::wait::PATIENCE;
use super::{Reply, Server, now, token};

#[derive(Clone)]
pub struct Client {
    /// The user's id; empty for any other caller.
    pub id: String,
    pub(super) headers: HeaderMap,
    /// Shared by all of a server's clients, since a restart changes the port.
    origin: Arc<Mutex<String>>,
    pool: reqwest::Client,
}

impl Client {
    pub(super) fn at(origin: String) -> Self {
        // No roots: the tests speak plain HTTP, and loading the system's would slow every one of them.
        let builder = reqwest::Client::builder().no_proxy().tls_certs_only([]).read_timeout(PATIENCE);
        let origin = Arc::new(Mutex::new(origin));
        Self { id: String::new(), headers: HeaderMap::new(), origin, pool: builder.build().unwrap() }
    }

    /// The same caller, through a proxy.
    pub fn through(&self, origin: &str) -> Self {
        Self { origin: Arc::new(Mutex::new(origin.into())), ..self.clone() }
    }

    pub(super) fn follow(&self, origin: String) {
        *self.origin.lock().unwrap() = origin;
    }

    /// The server's address, such as `http://127.0.0.1:41234`.
    pub fn origin(&self) -> String {
        self.origin.lock().unwrap().clone()
    }

    /// The same user, with a token that lasts for a server whose clock is days ahead.
    pub fn for_days(&self) -> Self {
        self.with_token(&token(json!({"sub": self.id, "exp": now() + 1_000_000})))
    }

    /// The same caller, on another node.
    pub fn on(&self, node: &Server) -> Self {
        Self { origin: node.anonymous.origin.clone(), ..self.clone() }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, HeaderValue::from_str(value).unwrap());
        client
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    pub fn http(&self, method: Method, path: &str) -> RequestBuilder {
        self.pool.request(method, format!("{}{path}", self.origin())).headers(self.headers.clone())
    }

    /// A GraphQL request by GET, not yet sent.
    pub fn get(&self, parameters: &[(&str, &str)]) -> RequestBuilder {
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
        self.http(Method::GET, &format!("/graphql?{query}"))
    }

    /// A GraphQL request by POST, not yet sent.
    pub fn post(&self, document: &str, variables: Value) -> RequestBuilder {
        self.http(Method::POST, "/graphql").json(&json!({"query": document, "variables": variables}))
    }

    pub async fn execute(&self, document: &str, variables: Value) -> Reply {
        Reply::to(self.post(document, variables)).await
    }

    /// Selects from one root field, written with its arguments: `inbox(id: "shop")`.
    pub async fn query(&self, field: &str, selection: &str) -> Value {
        self.execute(&format!("{{ {field} {{ {selection} }} }}"), json!({})).await.field()
    }

    /// Like [`Self::query`], when the outcome is what matters.
    pub async fn try_query(&self, field: &str) -> Reply {
        self.execute(&format!("{{ {field} {{ __typename }} }}"), json!({})).await
    }

    /// Selects from the payload of a mutation that must succeed.
    pub async fn mutate(&self, name: &str, input: Value, selection: &str) -> Value {
        self.execute(&mutation(name, selection), json!({"input": input})).await.field()
    }

    /// Runs a mutation that must succeed, for its effect.
    pub async fn perform(&self, name: &str, input: Value) {
        self.mutate(name, input, "__typename").await;
    }

    /// Like [`Self::perform`], when the outcome is what matters.
    pub async fn try_mutate(&self, name: &str, input: Value) -> Reply {
        self.execute(&mutation(name, "__typename"), json!({"input": input})).await
    }

    /// Runs these mutations in order, each of which must have this outcome.
    pub async fn assert_each(&self, calls: &[(&str, Value)], outcome: &str) {
        for (name, input) in calls {
            assert_eq!(self.try_mutate(name, input.clone()).await, outcome, "{name} {input} by {:?}", self.id);
        }
    }
}

/// The document for a mutation with the variable `input`, whose type is named after the mutation.
pub fn mutation(name: &str, selection: &str) -> String {
    let input_type = name[..1].to_uppercase() + &name[1..] + "Input";
    format!("mutation ($input: {input_type}!) {{ {name}(input: $input) {{ {selection} }} }}")
}
