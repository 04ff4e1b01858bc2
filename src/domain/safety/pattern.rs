//! A content rule's pattern.

use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;
use regex_syntax::ast;

use super::literals;
use super::normal_form::{Case, Text};
use crate::domain::error::{Error, Result};

/// The same as the `regex` crate allows.
const COMPILED_BYTES: usize = 10 << 20;

#[derive(Debug)]
pub struct Pattern {
    regex: Regex,
    case: Case,
}

impl Pattern {
    pub fn compile(source: &str) -> Result<Self> {
        let invalid =
            |why: &dyn std::fmt::Display| Error::invalid("pattern", format_args!("be a regular expression: {why}"));
        let tree = ast::parse::Parser::new().parse(source).map_err(|error| invalid(error.kind()))?;
        let (source, case) = literals::normalise(source, &tree);
        let built = Regex::builder()
            .syntax(syntax::Config::new().case_insensitive(true))
            .configure(Regex::config().nfa_size_limit(Some(COMPILED_BYTES)).which_captures(WhichCaptures::Implicit))
            .build(&source);
        let regex = built.map_err(|error| match error.syntax_error() {
            Some(regex_syntax::Error::Parse(error)) => invalid(error.kind()),
            Some(regex_syntax::Error::Translate(error)) => invalid(error.kind()),
            _ => too_large(),
        })?;
        Ok(Self { regex, case })
    }

    pub fn is_found_in(&self, text: &Text) -> bool {
        self.regex.is_match(text.with_case(self.case))
    }

    pub fn bytes(&self) -> usize {
        self.regex.memory_usage()
    }
}

pub fn too_large() -> Error {
    Error::invalid("pattern", "be smaller once it is compiled. Use fewer or shorter repetitions, such as `{1,100}`")
}
