//! Matching the content rules and asking the send check, both while nothing is locked.

use crate::domain::error::{Error, Result};
use crate::domain::people::identity::Caller;
use crate::domain::safety::screening::{Halt, Screening, Verdict};
use crate::service::Service;
use crate::service::running_room::stepping_aside;

/// Longer texts are matched off the threads that serve requests.
const MATCHED_IN_PLACE_BYTES: usize = 512;

impl Service {
    /// `texts` are each named by their field, and within their limits.
    pub(in crate::service) async fn match_rules(
        &self,
        caller: &Caller,
        texts: &[(&'static str, &str)],
    ) -> Result<Screening> {
        let book = self.content_rules.book();
        let breaches = if book.is_empty() || *caller == Caller::Backend {
            Vec::new()
        } else if texts.iter().map(|(_, text)| text.len()).sum::<usize>() <= MATCHED_IN_PLACE_BYTES {
            book.breaches(texts)
        } else {
            let texts: Vec<_> = texts.iter().map(|(field, text)| (*field, text.to_string())).collect();
            Box::pin(self.compute(caller, move || book.breaches(&texts))).await?
        };
        Ok(Screening::new(breaches, if self.send_check.is_some() { Verdict::NotAsked } else { Verdict::Allowed }))
    }

    /// Runs a write that stores someone's message. If it halts for the send check, it is run again with the answer, and
    /// so judges the right to write again.
    pub(in crate::service) async fn screened<T, F: Future<Output = Result<T, Halt>>>(
        &self,
        caller: &Caller,
        texts: &[(&'static str, &str)],
        attempt: impl Fn(Screening) -> F,
    ) -> Result<T> {
        let mut screening = self.match_rules(caller, texts).await?;
        loop {
            match attempt(screening.clone()).await {
                Ok(stored) => return Ok(stored),
                Err(Halt::Refused(error)) => return Err(error),
                Err(Halt::Ask(question)) => {
                    let check = self.send_check.as_ref().ok_or_else(Error::internal)?;
                    screening.verdict = Box::pin(stepping_aside(check.ask(question))).await?;
                }
            }
        }
    }
}
