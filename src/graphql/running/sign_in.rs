//! Signing a token's holder in, which every operation does from the current rows.
//!
//! That takes a look-up, except for a lone `send`: its write loads the sender anyway, and judges the token there. If that
//! send is refused, the look-up is made after all, and its refusal comes first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::domain::error::Result;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::Profile;
use crate::graphql::loaders::Loaders;

/// A verified token.
#[derive(Debug)]
pub struct SignIn {
    pub profile: Arc<Profile>,
    /// Only while this holds may a send skip the look-up, so that a revoked token cannot go on using up its user's rate limit.
    passed_last_time: AtomicBool,
}

impl SignIn {
    pub fn new(profile: Profile) -> Arc<Self> {
        Arc::new(Self { profile: profile.into(), passed_last_time: false.into() })
    }

    pub(super) fn passed_last_time(&self) -> bool {
        self.passed_last_time.load(Ordering::Relaxed)
    }

    pub(in crate::graphql) fn look_up_next_time(&self) {
        self.passed_last_time.store(false, Ordering::Relaxed);
    }

    /// Checks that its user is active now. The look-ups of concurrent requests share one statement.
    pub(in crate::graphql) async fn check(&self, loaders: &Loaders) -> Result<Caller> {
        let stored = loaders.here().load_one(self.profile.id.clone()).await?;
        let outcome = loaders.service.sign_in(&self.profile, stored.as_deref()).await;
        self.passed_last_time.store(outcome.is_ok(), Ordering::Relaxed);
        outcome.map(|()| Caller::User(self.profile.id.clone()))
    }
}
