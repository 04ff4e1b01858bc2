//! The devices that get pushes.

use async_graphql::{Context, InputObject, Object};

use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::notify::device::{self, Device};
use crate::domain::outcome::Removal;
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::enums::PushProvider;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;

#[derive(InputObject)]
struct RegisterDeviceInput {
    provider: PushProvider,
    /// The FCM or APNs token, or the Web Push endpoint.
    token: String,
    /// For Web Push, as `PushSubscription.toJSON()` gives it.
    #[graphql(name = "p256dh")]
    p256dh: Option<String>,
    /// For Web Push, as `PushSubscription.toJSON()` gives it.
    auth: Option<String>,
    /// For APNs: the token comes from a development build.
    sandbox: Option<bool>,
}

#[derive(InputObject)]
struct UnregisterDeviceInput {
    token: String,
}

payloads!(RegisterDevicePayload => created: bool);
payloads!(UnregisterDevicePayload => removed: bool);

#[derive(Default)]
pub struct DeviceMutation;

#[Object]
impl DeviceMutation {
    /// A token belongs to whoever registered it last, so a shared phone stops getting the previous user's pushes.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn register_device(&self, ctx: &Context<'_>, input: RegisterDeviceInput) -> Result<RegisterDevicePayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let device = Device {
            key: device::key_of(&input.token)?,
            user_id: caller.require_user()?.clone(),
            provider: input.provider.into(),
            token: input.token,
            p256dh: input.p256dh,
            auth: input.auth,
            sandbox: input.sandbox.unwrap_or(false),
            registered_at: now(),
        };
        Ok(RegisterDevicePayload { created: service.register_device(device, session(ctx)?.admitted_at).await?.is_new })
    }

    /// Stops pushes to one of the viewer's devices, as on signing out.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn unregister_device(
        &self,
        ctx: &Context<'_>,
        input: UnregisterDeviceInput,
    ) -> Result<UnregisterDevicePayload> {
        let (service, caller) = service_and_caller(ctx)?;
        Ok(UnregisterDevicePayload {
            removed: service.unregister_device(caller, &input.token).await? == Removal::Removed,
        })
    }
}
